format: 1
title: RTX 3090
device_names: [NVIDIA GeForce RTX 3090]
generation: ampere-rtx
sm_count: 82
memory_mib: 24576
memory_gb_s: 936
tflop_s: {fp32: 35.6, tf32: 35.6, fp16: 71, bf16: 71}
gemm_efficiency: 0.98  # best measured shape 78.0 TFLOP/s, less a tenth
timed_in_runs: true
power_w: 350
pcie_gen: 4
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "Lightning-AI/pytorch-lightning:src/lightning/fabric/utilities/throughput.py"
  - "mag-/gpu_benchmark:README.md"
  - "chsasank/device-benchmarks:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
