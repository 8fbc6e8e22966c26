format: 1
title: MI355X
generation: cdna4
sm_count: 256
memory_mib: 294912
memory_gb_s: 8000
tflop_s: {fp32: 157.3, fp16: 2500, bf16: 2500, fp8: 5000}
gemm_efficiency: 0.563  # best measured shape 1565 TFLOP/s, less a tenth
device_names: [AMD Instinct MI355X]
power_w: 1400
pcie_gen: 5
board: {kind: nvlink, gb_s: 535.5}
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
