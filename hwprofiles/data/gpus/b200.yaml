format: 1
title: B200
device_names: [NVIDIA B200]
generation: blackwell
sm_count: 148
memory_mib: 183359
memory_gb_s: 7700
tflop_s: {fp32: 80, tf32: 1125, fp16: 2250, bf16: 2250, fp8: 4500}
gemm_efficiency: 0.691  # fitted to aiconfigurator GEMM timings
timed_in_runs: true
power_w: 1000
pcie_gen: 5
board: {kind: nvswitch, gb_s: 900}
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "stas00/ml-engineering:network/README.md"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
  - "https://raw.githubusercontent.com/mlcommons/inference_results_v6.0/main/closed/Nebius/systems/nebius_b200_n1.json"
