# Graphcore Bow. Its context is the code, which shares the SRAM.
least_error: 0.45  # a judgement: one log is all that is known
attention_efficiency: {}
# A compiler tiles each product for the whole chip, so none of cuBLAS's losses apply.
half_speed_tile: 0
tile_ramp_bytes: 0
wave_loss: 0
head_size_exponent: 0
misaligned_efficiency: 1
# These are estimates.
kernel_overhead_us: 2
most_drag: 0.05
context_gib: 0.1
communicator_gib: 0
