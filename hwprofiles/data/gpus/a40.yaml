format: 1
title: A40
device_names: [NVIDIA A40]
generation: ampere-rtx
sm_count: 84
memory_mib: 46068
memory_gb_s: 696
tflop_s: {fp32: 37.4, tf32: 74.8, fp16: 149.7, bf16: 149.7}
gemm_efficiency: 0.798  # fitted to Vidur GEMM timings
power_w: 300
pcie_gen: 4
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "microsoft/vidur:data/profiling/compute/a40"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
  - "https://technical.city/en/video/A40-PCIe"
