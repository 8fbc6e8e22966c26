format: 1
title: H100
device_names: [NVIDIA H100 80GB HBM3]
generation: hopper
sm_count: 132
memory_mib: 81559
memory_gb_s: 3350
tflop_s: {fp32: 67, tf32: 494.5, fp16: 989, bf16: 989, fp8: 1979}
gemm_efficiency: 0.771  # fitted to aiconfigurator GEMM timings
timed_in_runs: true
power_w: 700
pcie_gen: 5
board: {kind: nvswitch, gb_s: 450}
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "stas00/ml-engineering:network/README.md"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "mag-/gpu_benchmark:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
