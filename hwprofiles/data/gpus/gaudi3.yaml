format: 1
title: Gaudi 3
generation: gaudi
sm_count: 1
memory_mib: 131072
memory_gb_s: 3700
tflop_s: {fp32: 229, bf16: 1677, fp8: 1677}
gemm_efficiency: 0.366  # fitted to the accelerators' runs
timed_in_runs: true
power_w: 900
pcie_gen: 5
host: {gpus: 8, memory_gib: 2048, network: roce, gbps: 4800}
board: {kind: roce-mesh, gb_s: 525}
frameworks: [optimum-habana, megatron]
note: The Gaudi forecasts rest on runs by Intel and Hugging Face, none of which gives its memory. Megatron means Intel's fork.
guessed: [tflop_s.fp32]
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
