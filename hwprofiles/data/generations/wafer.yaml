# Cerebras CS-2 and CS-3.
least_error: 0.35  # a judgement: five logs are all that is known
attention_efficiency: {flash2: 1}  # scores stay in SRAM, so attention is taken to run as any product does
straggler_spread: 0
process_gib: 0
# A compiler tiles each product for the whole chip, so none of cuBLAS's losses apply.
half_speed_tile: 0
tile_ramp_bytes: 0
wave_loss: 0
head_size_exponent: 0
misaligned_efficiency: 1
# These are estimates.
kernel_overhead_us: 1
most_drag: 0.05
context_gib: 2
communicator_gib: 0
