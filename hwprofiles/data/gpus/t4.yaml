format: 1
title: T4
device_names: [Tesla T4]
generation: turing
sm_count: 40
memory_mib: 15360
memory_gb_s: 320
tflop_s: {fp32: 8.1, fp16: 65}
gemm_efficiency: 0.38  # a square sweep reaches 25 TFLOP/s at the 70 W limit
power_w: 70
pcie_gen: 3
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "Lightning-AI/pytorch-lightning:src/lightning/fabric/utilities/throughput.py"
  - "https://sysrqmts.com/gpus/compare/nvidia-a100-sxm4-40-gb-vs-nvidia-tesla-t4"
  - "chsasank/device-benchmarks:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
