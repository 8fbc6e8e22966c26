# torch.distributed.fsdp.fully_shard on each layer and on the root.
master: shards
gradients: fresh
reduce_dtype: bf16  # accelerate and Lightning reduce in the dtype that they compute in
overlap: true
prefetch: 1
root_unit: true
copies_out: true
hook_us: 40
loading: one-rank  # cpu_ram_efficient_loading
pinning: tensors
saves_whole: true  # a full state dict
