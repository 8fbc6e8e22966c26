format: 1
title: Gaudi 2
generation: gaudi
sm_count: 1
memory_mib: 98304
memory_gb_s: 2460
tflop_s: {fp32: 108, fp16: 432, bf16: 432, fp8: 865}
gemm_efficiency: 0.782  # fitted to the accelerators' runs
timed_in_runs: true
power_w: 600
pcie_gen: 4
host: {gpus: 8, memory_gib: 1024, network: roce, gbps: 2400}
board: {kind: roce-mesh, gb_s: 262.5}
frameworks: [optimum-habana, megatron]
note: The Gaudi forecasts rest on runs by Intel and Hugging Face, none of which gives its memory. Megatron means Intel's fork.
guessed: [tflop_s.fp32]
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
