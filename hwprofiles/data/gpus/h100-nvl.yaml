format: 1
title: H100 NVL
device_names: [NVIDIA H100 NVL]
generation: hopper
sm_count: 132
memory_mib: 95830
memory_gb_s: 3900
tflop_s: {fp32: 60, tf32: 417.5, fp16: 835.5, bf16: 835.5, fp8: 1670.5}
gemm_efficiency: 0.53  # best measured shape 488.5 TFLOP/s, less a tenth
power_w: 400
pcie_gen: 5
sources:
  - "Lightning-AI/pytorch-lightning:src/lightning/fabric/utilities/throughput.py"
  - "stas00/ml-engineering:compute/accelerator/README.md"
  - "mag-/gpu_benchmark:README.md"
  - "https://github.com/fastfetch-cli/fastfetch/issues/1658"
  - "copies of NVIDIA's H100 specification table in public GitHub files (repositories unnamed)"
  - "nvidia-smi or torch device listings repeated in public GitHub files (repositories unnamed)"
