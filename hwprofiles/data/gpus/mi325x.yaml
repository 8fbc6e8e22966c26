format: 1
title: MI325X
generation: cdna
sm_count: 304
memory_mib: 262144
memory_gb_s: 6000
tflop_s: {fp32: 163.4, tf32: 653.7, fp16: 1300, bf16: 1300, fp8: 2610}
gemm_efficiency: 0.543  # best measured shape 784.9 TFLOP/s, less a tenth
device_names: [AMD Instinct MI325X]
power_w: 1000
pcie_gen: 5
board: {kind: nvlink, gb_s: 448}
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
