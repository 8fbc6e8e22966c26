format: 1
title: A10
device_names: [NVIDIA A10]
generation: ampere-rtx
sm_count: 72
memory_mib: 23028
memory_gb_s: 600
tflop_s: {fp32: 31.2, tf32: 62.5, fp16: 125, bf16: 125}
gemm_efficiency: 0.55  # between the one square sweep found (45% of peak) and the A40, the same chip at twice the power
timed_in_runs: true
power_w: 150
pcie_gen: 4
guessed: [gemm_efficiency]
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "Lightning-AI/pytorch-lightning:src/lightning/fabric/utilities/throughput.py"
  - "https://sysrqmts.com/ru/gpus/compare/nvidia-a10-pcie-vs-nvidia-quadro-rtx-4000"
  - "chsasank/device-benchmarks:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
