# A100.
compute_capability: 80
sustained: 0.989  # fitted to the reference runs
attention_efficiency: {flash1: 0.427, flash2: 0.792}  # of a large GEMM's rate; flash2 fitted to timings, flash1 to the runs
context_gib: 1.4
