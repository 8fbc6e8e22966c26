# B200.
compute_capability: 100
sustained: 0.702  # fitted to the reference runs
# Of a large GEMM's rate. flash3 is fitted to attention timings; flash2 uses no newer instructions than the A100's.
attention_efficiency: {flash2: 0.26, flash3: 0.519}
attention_backward: 0.85  # as Hopper's
kernel_overhead_us: 4.69  # fitted to GEMM timings
low_latency_gb_s: 282  # NCCL's cap on its LL protocol (src/graph/tuning.cc)
nvls_efficiency: 0.513  # fitted to collective timings
context_gib: 1.4
