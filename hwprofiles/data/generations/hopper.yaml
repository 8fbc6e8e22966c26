# H100 and H200.
compute_capability: 90
sustained: 0.881  # fitted to the reference runs
# Of a large GEMM's rate. flash1 is fitted to the reference runs, and the others to attention timings.
attention_efficiency: {flash1: 0.263, flash2: 0.472, flash3: 0.78}
attention_backward: 0.85  # 550 against 650 TFLOP/s at their best (Shah et al., FlashAttention-3)
kernel_overhead_us: 4.69  # fitted to GEMM timings
low_latency_gb_s: 141  # NCCL's cap on its LL protocol (src/graph/tuning.cc)
nvls_efficiency: 0.627  # fitted to collective timings
context_gib: 1.4
