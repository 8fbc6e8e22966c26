format: 1
title: RTX PRO 6000
device_names: [NVIDIA RTX PRO 6000 Blackwell Server Edition]
generation: blackwell-rtx
sm_count: 188
memory_mib: 97887
memory_gb_s: 1792
tflop_s: {fp32: 117, tf32: 233.9, fp16: 467.8, bf16: 467.8, fp8: 935.6}
gemm_efficiency: 0.75  # an estimate, between the L40S's and the RTX 4090's
power_w: 600
pcie_gen: 5
guessed: [gemm_efficiency]
sources:
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/rtx_pro_6000_server.yaml"
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
