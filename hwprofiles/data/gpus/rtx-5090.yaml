format: 1
title: RTX 5090
device_names: [NVIDIA GeForce RTX 5090]
generation: blackwell-rtx
sm_count: 170
memory_mib: 32607
memory_gb_s: 1792
tflop_s: {fp32: 104.8, tf32: 104.8, fp16: 209.5, bf16: 209.5, fp8: 419}
gemm_efficiency: 0.97  # the RTX 4090's, whose rate is also halved for fp32 accumulation
power_w: 575
pcie_gen: 5
guessed: [gemm_efficiency]
sources:
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
