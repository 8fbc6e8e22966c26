# A10, A10G, A40 and the RTX 30 series.
compute_capability: 86
attention_efficiency: {flash1: 0.427, flash2: 0.792}  # of a large GEMM's rate; fitted with the A100's
fp32_efficiency: 0.463  # fitted with Ada's: half of the fp32 units also do the integer work
guessed: [attention_efficiency]
communicator_gib: 0.25  # an estimate: over PCIe, NCCL opens 2 to 4 channels, and 24 or more over NVLink
