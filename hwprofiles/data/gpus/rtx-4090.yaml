format: 1
title: RTX 4090
device_names: [NVIDIA GeForce RTX 4090]
generation: ada
sm_count: 128
memory_mib: 24564
memory_gb_s: 1008
tflop_s: {fp32: 82.6, tf32: 82.6, fp16: 165.2, bf16: 165.2, fp8: 330.3}
gemm_efficiency: 0.97  # best measured shape 178.8 TFLOP/s, less a tenth
timed_in_runs: true
power_w: 450
pcie_gen: 4
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "IST-DASLab/llmq:src/utilities/sol.cpp"
  - "Lightning-AI/pytorch-lightning:src/lightning/fabric/utilities/throughput.py"
  - "mag-/gpu_benchmark:README.md"
  - "chsasank/device-benchmarks:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
