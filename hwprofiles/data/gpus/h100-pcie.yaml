format: 1
title: H100 PCIe
device_names: [NVIDIA H100 PCIe]
generation: hopper
sm_count: 114
memory_mib: 81559
memory_gb_s: 2000
tflop_s: {fp32: 51.2, tf32: 378, fp16: 756, bf16: 756, fp8: 1513}
gemm_efficiency: 0.6  # best measured shape 499.5 TFLOP/s, less a tenth
timed_in_runs: true
power_w: 350
pcie_gen: 5
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "mag-/gpu_benchmark:README.md"
  - "chsasank/device-benchmarks:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
