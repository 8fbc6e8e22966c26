format: 1
title: Trainium3
generation: trainium-mx
sm_count: 1
memory_mib: 147456
memory_gb_s: 4900
tflop_s: {fp32: 183, tf32: 671, fp16: 671, bf16: 671, fp8: 2517}
gemm_efficiency: 0.538  # as Trainium1's
pcie_gen: 6
host: {gpus: 4, network: efa, gbps: 800}
board: {kind: neuronswitch, gb_s: 1100, domain: 144}
frameworks: [neuronx]
note: It is given the efficiencies of Trainium1.
guessed: [tflop_s.fp32, intra_node]
sources:
  - "aws-neuron/aws-neuron-sdk:about-neuron/arch/neuron-hardware/trainium3.rst and trn3-arch.rst@81ce03ae"
