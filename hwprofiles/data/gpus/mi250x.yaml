format: 1
title: MI250X die
generation: cdna
sm_count: 110
memory_mib: 65536
memory_gb_s: 1638.5
tflop_s: {fp32: 23.95, fp16: 191.5, bf16: 191.5}
gemm_efficiency: 0.6  # no measurement found
power_w: 560
pcie_gen: 4
board: {kind: nvlink, gb_s: 350}
note: One of the two dies of an MI250X module, which software sees as two GPUs.
guessed: [gemm_efficiency]
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "stas00/ml-engineering:network/README.md"
  - "ROCm/ROCm:docs/reference/gpu-arch-specs.rst"
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
