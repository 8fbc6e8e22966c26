format: 1
title: A100 PCIe 80 GB
device_names: [NVIDIA A100 80GB PCIe]
generation: ampere
sm_count: 108
memory_mib: 81920
memory_gb_s: 1935
tflop_s: {fp32: 19.5, tf32: 156, fp16: 312, bf16: 312}
gemm_efficiency: 0.633  # fitted to the reference runs; its best measured shape has 252.9 TFLOP/s, against 271.2 on the SXM part
timed_in_runs: true
power_w: 300
pcie_gen: 4
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "stas00/ml-engineering:compute/accelerator/nvidia/debug.md"
  - "sitar-lab/NeuSight:scripts/asplos/data/device_configs"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "stas00/ml-engineering:network/README.md"
  - "mag-/gpu_benchmark:README.md"
