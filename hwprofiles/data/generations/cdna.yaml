# MI250X, MI300X and MI325X, with RCCL taken to behave as NCCL does.
attention_efficiency: {flash2: 0.6}  # of a large GEMM's rate
context_gib: 1.4
guessed: [attention_efficiency]
sustained: 0.76  # fitted to the reference runs
