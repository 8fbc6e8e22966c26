format: 1
title: A800
device_names: [NVIDIA A800-SXM4-80GB]
generation: ampere
sm_count: 108
memory_mib: 81920
memory_gb_s: 2039
tflop_s: {fp32: 19.5, tf32: 156, fp16: 312, bf16: 312}
gemm_efficiency: 0.799  # the A100's
timed_in_runs: true  # as an A100, from which only its NVLink differs
power_w: 400
pcie_gen: 4
board: {kind: nvswitch, gb_s: 200}
sources:
  - "https://tweakers.net/nieuws/203182/nvidia-introduceert-a800-gpu-voor-china-die-niet-onder-exportrestricties-vs-valt.html"
