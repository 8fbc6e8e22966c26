format: 1
title: H20
device_names: [NVIDIA H20]
generation: hopper
sm_count: 78
memory_mib: 97871
memory_gb_s: 4000
tflop_s: {fp32: 44, tf32: 74, fp16: 148, bf16: 148, fp8: 296}
gemm_efficiency: 1.0  # an estimate: with so few tensor cores it is far from its power limit, which Hopper's `sustained` counts
power_w: 400
pcie_gen: 5
board: {kind: nvswitch, gb_s: 450}
guessed: [gemm_efficiency]
sources:
  - "https://www.tweaktown.com/news/95224/nvidias-tweaked-h20-ai-gpu-enters-mass-production-in-q2-2024-destined-for-china/index.html"
