format: 1
title: MI300X
device_names: [AMD Instinct MI300X]
generation: cdna
sm_count: 304
memory_mib: 196592
memory_gb_s: 5300
tflop_s: {fp32: 163.4, tf32: 653.7, fp16: 1300, bf16: 1300, fp8: 2610}
gemm_efficiency: 0.48  # best measured shape 668.4 TFLOP/s, less a tenth
power_w: 750
pcie_gen: 5
board: {kind: nvlink, gb_s: 448}
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "stas00/ml-engineering:network/README.md"
  - "ROCm/ROCm:docs/reference/gpu-arch-specs.rst"
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "mag-/gpu_benchmark:README.md"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
