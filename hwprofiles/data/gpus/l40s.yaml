format: 1
title: L40S
device_names: [NVIDIA L40S]
generation: ada
sm_count: 142
memory_mib: 46068
memory_gb_s: 864
tflop_s: {fp32: 91.6, tf32: 183, fp16: 362, bf16: 362, fp8: 733}
gemm_efficiency: 0.617  # fitted to aiconfigurator GEMM timings
timed_in_runs: true
power_w: 350
pcie_gen: 4
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "mag-/gpu_benchmark:README.md"
