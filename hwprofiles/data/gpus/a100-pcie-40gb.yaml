format: 1
title: A100 PCIe 40 GB
device_names: [NVIDIA A100-PCIE-40GB]
generation: ampere
sm_count: 108
memory_mib: 40960
memory_gb_s: 1555
tflop_s: {fp32: 19.5, tf32: 156, fp16: 312, bf16: 312}
gemm_efficiency: 0.72  # the 80 GB PCIe card, less its 50 W of extra power
timed_in_runs: true
power_w: 250
pcie_gen: 4
guessed: [gemm_efficiency]
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "sitar-lab/NeuSight:scripts/asplos/data/device_configs"
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/*.yaml"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
