# H100 and H200.
compute_capability: 90
sustained: 0.868  # fitted to the reference runs
# Of a large GEMM's rate. flash1 is fitted to the reference runs, and the others to attention timings.
attention_efficiency: {flash1: 0.265, flash2: 0.479, flash3: 0.789}
attention_backward: 0.85  # 550 against 650 TFLOP/s at their best (Shah et al., FlashAttention-3)
kernel_overhead_us: 4.46  # fitted to the reference runs
low_latency_gb_s: 141  # NCCL's cap on its LL protocol (src/graph/tuning.cc)
nvls_efficiency: 0.627  # fitted to collective timings
context_gib: 1.4
misaligned_efficiency: 0.25  # an estimate: such products run on the A100's kernels, without TMA
fp8_efficiency: 0.873  # fitted to the reference runs
