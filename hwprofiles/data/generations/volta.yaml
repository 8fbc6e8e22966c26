# V100. It has no FlashAttention; flash1 stands for the memory-efficient kernel.
compute_capability: 70
attention_efficiency: {flash1: 0.35}  # of a large GEMM's rate
fp32_efficiency: 0.9  # an estimate: it has no integer work on its fp32 units, and no power limit in reach
low_latency_gb_s: 39  # NCCL's cap on its LL protocol (src/graph/tuning.cc)
guessed: [attention_efficiency]
