format: 1
title: A100 40 GB
device_names: [NVIDIA A100-SXM4-40GB]
generation: ampere
sm_count: 108
memory_mib: 40960
memory_gb_s: 1555
tflop_s: {fp32: 19.5, tf32: 156, fp16: 312, bf16: 312}
gemm_efficiency: 0.799  # as the 80 GB part: same chip, clocks and power
timed_in_runs: true
power_w: 400
pcie_gen: 4
board: {kind: nvswitch, gb_s: 300}
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "sitar-lab/NeuSight:scripts/asplos/data/device_configs"
  - "https://sysrqmts.com/gpus/compare/nvidia-a100-sxm4-40-gb-vs-nvidia-tesla-t4"
  - "stas00/ml-engineering:network/README.md"
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
