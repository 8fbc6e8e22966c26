# fully_shard as torchtitan sets it up.
master: shards
gradients: fresh
reduce_dtype: fp32
overlap: true
prefetch: 1
root_unit: true
copies_out: true
hook_us: 40
pinning: tensors
