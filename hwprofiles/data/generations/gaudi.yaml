# Gaudi 2 and 3. The matrix engine can be reshaped, so a product of narrow heads loses less than its 256 x 256 implies.
matrix_tile: 64
least_error: 0.18  # a judgement: the runs are all from Intel and its partner
# Fitted to the accelerators' runs.
attention_efficiency: {flash2: 0.675}
memory_efficiency: 0.915
fp8_efficiency: 0.833
# A compiler tiles each product for the whole chip, so none of cuBLAS's losses apply.
half_speed_tile: 0
tile_ramp_bytes: 0
wave_loss: 0
head_size_exponent: 0
misaligned_efficiency: 1
# These are estimates.
kernel_overhead_us: 2
most_drag: 0.05
context_gib: 1.4
communicator_gib: 0
