# T4.
compute_capability: 75
attention_efficiency: {flash1: 0.47}  # of a large GEMM's rate
fp32_efficiency: 0.501  # fitted to GEMM timings
low_latency_gb_s: 39  # NCCL's cap on its LL protocol (src/graph/tuning.cc)
guessed: [attention_efficiency]
communicator_gib: 0.25  # an estimate: over PCIe, NCCL opens 2 to 4 channels, and 24 or more over NVLink
