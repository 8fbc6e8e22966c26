# A100.
compute_capability: 80
sustained: 0.97  # fitted to the reference runs
attention_efficiency: {flash1: 0.39, flash2: 0.766}  # of a large GEMM's rate; flash2 fitted to timings, flash1 to the runs
context_gib: 1.4
