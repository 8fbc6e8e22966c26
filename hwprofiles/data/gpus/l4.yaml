format: 1
title: L4
device_names: [NVIDIA L4]
generation: ada
sm_count: 58
memory_mib: 23034
memory_gb_s: 300
tflop_s: {fp32: 30.3, tf32: 60, fp16: 121, bf16: 121, fp8: 242}
gemm_efficiency: 0.55  # a square sweep reaches 66 TFLOP/s at the 72 W limit
power_w: 72
pcie_gen: 4
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "mag-/gpu_benchmark:README.md"
  - "chsasank/device-benchmarks:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
