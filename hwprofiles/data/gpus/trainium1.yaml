format: 1
title: Trainium1
generation: trainium
sm_count: 1
memory_mib: 32768
memory_gb_s: 880
tflop_s: {fp32: 47.5, tf32: 190, fp16: 190, bf16: 190, fp8: 190}
gemm_efficiency: 0.538  # fitted to the accelerators' runs
timed_in_runs: true
pcie_gen: 4
host: {gpus: 16, memory_gib: 512, network: efa, gbps: 800}
board:
  kind: neuronlink
  gb_s: 192
  torus: {axes: 2, shapes: [1x1, 1x2, 2x2, 2x4, 4x4], wraps_at: 4}
devices: 2
frameworks: [neuronx]
note: The Trainium forecasts rest on AWS's own runs on Trainium1, none of which gives its memory.
guessed: [tflop_s.fp32, intra_node]
sources:
  - "aws-neuron/aws-neuron-sdk:about-neuron/arch/neuron-hardware/trainium.rst, trainium2.rst and trn1-arch.rst@81ce03ae"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
