# B200.
compute_capability: 100
sustained: 0.692  # fitted to the reference runs
# Of a large GEMM's rate. flash3 is fitted to the reference runs; flash2 uses no newer instructions than the A100's.
attention_efficiency: {flash2: 0.26, flash3: 0.858}
attention_backward: 0.85  # as Hopper's
kernel_overhead_us: 4.46  # fitted to the reference runs
low_latency_gb_s: 282  # NCCL's cap on its LL protocol (src/graph/tuning.cc)
nvls_efficiency: 0.513  # fitted to collective timings
context_gib: 1.4
misaligned_efficiency: 0.15  # an estimate, as for Hopper
fp8_efficiency: 0.835  # fitted to the reference runs
scales_blocks: true
