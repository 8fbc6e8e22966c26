# A process on a CPU. Estimates, which `meshplan calibrate` replaces.
straggler_spread: 0
half_speed_tile: 10
half_speed_keys: 50
memory_efficiency: 1
attention_efficiency: {flash2: 0.7}
most_drag: 0.9  # Gloo's threads take the cores that compute runs on
kernel_overhead_us: 5
low_latency_gb_s: 1
context_gib: 0
communicator_gib: 0
process_gib: 0.4  # the resident size of an idle worker
misaligned_efficiency: 1
