# Trainium 1 and 2.
matrix_tile: 128
least_error: 0.22  # a judgement: one team's runs, on one part
# Fitted to the accelerators' runs.
attention_efficiency: {flash2: 0.59}
memory_efficiency: 0.689
# A compiler tiles each product for the whole chip, so none of cuBLAS's losses apply.
half_speed_tile: 0
tile_ramp_bytes: 0
wave_loss: 0
head_size_exponent: 0
misaligned_efficiency: 1
# These are estimates.
kernel_overhead_us: 2
most_drag: 0.05
context_gib: 1
communicator_gib: 0
