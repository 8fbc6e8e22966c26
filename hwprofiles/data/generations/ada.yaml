# L4, L40S and the RTX 40 series.
compute_capability: 89
attention_efficiency: {flash1: 0.4, flash2: 0.851}  # of a large GEMM's rate; flash2 is fitted to attention timings
kernel_overhead_us: 4.69  # fitted to GEMM timings
fp32_efficiency: 0.308  # fitted to GEMM timings
