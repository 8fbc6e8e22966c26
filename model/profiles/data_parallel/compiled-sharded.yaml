# Sharding by a compiler, which schedules each layer's collectives under its neighbours.
master: shards
gradients: fused  # a product writes straight into the buffer that is reduced
reduce_dtype: bf16
overlap: true
prefetch: 1
hook_us: 0
