format: 1
title: H800
device_names: [NVIDIA H800]
generation: hopper
sm_count: 132
memory_mib: 81559
memory_gb_s: 3360
tflop_s: {fp32: 67, tf32: 494.5, fp16: 989, bf16: 989, fp8: 1979}
gemm_efficiency: 0.771  # the H100's
timed_in_runs: true  # as an H100, from which only its NVLink differs
power_w: 700
pcie_gen: 5
board: {kind: nvswitch, gb_s: 200}
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "https://www.philisun.com/technical-analysis/nvidia-h800-vs-h100-a-technical-deep-dive-into-politically-defined-ai-chips/"
