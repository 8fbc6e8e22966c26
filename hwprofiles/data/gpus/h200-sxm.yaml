format: 1
title: H200
device_names: [NVIDIA H200]
generation: hopper
sm_count: 132
memory_mib: 143771
memory_gb_s: 4800
tflop_s: {fp32: 67, tf32: 494.5, fp16: 989, bf16: 989, fp8: 1979}
gemm_efficiency: 0.801  # fitted to aiconfigurator GEMM timings
timed_in_runs: true
power_w: 700
pcie_gen: 5
board: {kind: nvswitch, gb_s: 450}
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "stas00/ml-engineering:network/README.md"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
