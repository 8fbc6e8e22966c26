# What holds for every generation that does not say otherwise.

# Fitted to GEMM and attention timings.
half_speed_tile: 25.8
tile_ramp_bytes: 129
wave_loss: 0.468
half_speed_keys: 348
head_size_exponent: 0.166
fp8_efficiency: 0.765
fp32_efficiency: 0.845

# Fitted to the reference runs.
kernel_overhead_us: 4.59
straggler_spread: 0.0146
most_drag: 0.152

sustained: 1  # where no run was measured, gemm_efficiency is already a power-limited figure
memory_efficiency: 0.85  # GEMMs of 16 rows, which only read their matrix, reach 73-88% of the data sheet
misaligned_efficiency: 0.5  # padding GPT-2's head, 31% of its FLOPs, made an A100 25% faster (karpathy/nanoGPT)
attention_backward: 1
optimizer_efficiency: 1
host_copy_efficiency: 0.75  # 23 of 32 GB/s on A100 and 52 of 64 on H100 (Azure/azurehpc-health-checks)
low_latency_gb_s: 87.7  # NCCL's cap on its LL protocol (src/graph/tuning.cc)
# From stas00/ml-engineering. The driver keeps 0.4 to 0.85 GiB, and a lazily loaded context takes 0.5. The first
# collective, which makes two communicators here, takes 1.45.
context_gib: 1.0
communicator_gib: 0.7
process_gib: 3  # Python with torch, CUDA's libraries and a data loader; an estimate
