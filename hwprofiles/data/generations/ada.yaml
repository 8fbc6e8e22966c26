# L4, L40S and the RTX 40 series.
compute_capability: 89
attention_efficiency: {flash1: 0.4, flash2: 0.868}  # of a large GEMM's rate; flash2 is fitted to attention timings
kernel_overhead_us: 4.46  # fitted to the reference runs
fp32_efficiency: 0.463  # fitted to the reference runs
communicator_gib: 0.25  # an estimate: over PCIe, NCCL opens 2 to 4 channels, and 24 or more over NVLink
