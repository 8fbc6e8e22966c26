# A10, A10G, A40 and the RTX 30 series.
compute_capability: 86
attention_efficiency: {flash1: 0.39, flash2: 0.766}  # of a large GEMM's rate; fitted with the A100's
fp32_efficiency: 0.308  # fitted with Ada's: half of the fp32 units also do the integer work
guessed: [attention_efficiency]
