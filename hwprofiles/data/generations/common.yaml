# What holds for every generation that does not say otherwise.

# Fitted to GEMM and attention timings.
half_speed_tile: 23.8
tile_ramp_bytes: 142
wave_loss: 0.536
half_speed_keys: 321
head_size_exponent: 0.17
fp8_efficiency: 0.763
fp32_efficiency: 0.849
kernel_overhead_us: 7.71

# Fitted to the reference runs.
straggler_spread: 0.0126
most_drag: 0.156

sustained: 1  # where no run was measured, gemm_efficiency is already a power-limited figure
memory_efficiency: 0.85  # GEMMs of 16 rows, which only read their matrix, reach 73-88% of the data sheet
attention_backward: 1
optimizer_efficiency: 1
host_copy_efficiency: 0.75  # 23 of 32 GB/s on A100 and 52 of 64 on H100 (Azure/azurehpc-health-checks)
low_latency_gb_s: 87.7  # NCCL's cap on its LL protocol (src/graph/tuning.cc)
# From stas00/ml-engineering. The driver keeps 0.4 to 0.85 GiB, and a lazily loaded context takes 0.5. The first
# collective, which makes two communicators here, takes 1.45.
context_gib: 1.0
communicator_gib: 0.7
process_gib: 3  # Python with torch, CUDA's libraries and a data loader; an estimate
