format: 1
title: A100 80 GB
device_names: [NVIDIA A100-SXM4-80GB]
generation: ampere
sm_count: 108
memory_mib: 81920
memory_gb_s: 2039
tflop_s: {fp32: 19.5, tf32: 156, fp16: 312, bf16: 312}
gemm_efficiency: 0.799  # fitted to aiconfigurator GEMM timings
timed_in_runs: true
power_w: 400
pcie_gen: 4
board: {kind: nvswitch, gb_s: 300}
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "stas00/ml-engineering:network/README.md"
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "mag-/gpu_benchmark:README.md"
  - "chsasank/device-benchmarks:README.md"
  - "stas00/ml-engineering:training/performance/README.md"
