# TPU v4, v5e and v5p.
matrix_tile: 128
attention_efficiency: {flash2: 0.591}  # fitted to the accelerators' runs
grouped_efficiency: 0.856  # fitted to the accelerators' runs
fp8_efficiency: 1  # fp8 runs at the rate of bf16
straggler_spread: 0.005  # an estimate: the clock is fixed
# A compiler tiles each product for the whole chip, so none of cuBLAS's losses apply.
half_speed_tile: 0
tile_ramp_bytes: 0
wave_loss: 0
head_size_exponent: 0
misaligned_efficiency: 1
# These are estimates.
kernel_overhead_us: 1
most_drag: 0.05
context_gib: 0.75
communicator_gib: 0
