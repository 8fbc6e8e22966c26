format: 1
title: RTX A6000
device_names: [NVIDIA RTX A6000]
generation: ampere-rtx
sm_count: 84
memory_mib: 49140
memory_gb_s: 768
tflop_s: {fp32: 38.7, tf32: 77.4, fp16: 154.8, bf16: 154.8}
gemm_efficiency: 0.78  # best measured shape 131.2 TFLOP/s, less a tenth
timed_in_runs: true
power_w: 300
pcie_gen: 4
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "Lightning-AI/pytorch-lightning:src/lightning/fabric/utilities/throughput.py"
  - "mag-/gpu_benchmark:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
