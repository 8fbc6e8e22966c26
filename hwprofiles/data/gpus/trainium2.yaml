format: 1
title: Trainium2
generation: trainium
sm_count: 1
memory_mib: 98304
memory_gb_s: 2900
tflop_s: {fp32: 181, tf32: 667, fp16: 667, bf16: 667, fp8: 1299}
gemm_efficiency: 0.538  # as Trainium1's
pcie_gen: 5
host: {gpus: 16, memory_gib: 2048, network: efa, gbps: 3200}
board:
  kind: neuronlink
  gb_s: 512
  torus: {axes: 2, shapes: [1x1, 1x2, 2x2, 2x4, 4x4], wraps_at: 4}
devices: 4
frameworks: [neuronx]
note: It is given the efficiencies of Trainium1, and the links between an UltraServer's hosts are left out.
guessed: [tflop_s.fp32]
sources:
  - "aws-neuron/aws-neuron-sdk:about-neuron/arch/neuron-hardware/trainium2.rst and trn2-arch.rst@81ce03ae"
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
  - "the price is second-hand, from public scripts (repositories unnamed)"
