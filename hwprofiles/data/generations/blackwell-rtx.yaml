# The RTX 50 series and the RTX PRO 6000. Their tensor cores take Ada's instructions, so they have Ada's figures.
compute_capability: 120
attention_efficiency: {flash1: 0.4, flash2: 0.868}
kernel_overhead_us: 4.46
fp32_efficiency: 0.463
guessed: [attention_efficiency]
communicator_gib: 0.25  # an estimate: over PCIe, NCCL opens 2 to 4 channels, and 24 or more over NVLink
scales_blocks: true
