# One core of a server CPU standing in for a GPU, where a machine has none. Rates are scaled to a rank's cores.
format: 1
title: CPU
generation: cpu
sm_count: 1
memory_mib: 1024  # replaced by a rank's share of the machine's memory
memory_gb_s: 15
tflop_s: {fp32: 0.11, bf16: 0.05}  # one thread with AVX-512 multiplies at 88 GFLOP/s, and in bf16 at 17 or more
gemm_efficiency: 0.8
pcie_gen: 3
note: The ranks are CPU processes. Nothing here says how a GPU would do.
guessed: [tflop_s, memory_gb_s]
