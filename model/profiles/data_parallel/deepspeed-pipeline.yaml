# DeepSpeed's pipeline engine with its state sharded, as Megatron-DeepSpeed runs it.
master: copy
gradients: buffer
reduce_dtype: fp32
fp16_reduce_dtype: bf16
keeps_narrow: true  # runtime/bf16_optimizer.py
overlap: false
bucket: 5e8
upcast: 1e18
flattens: true
hook_us: 10
staging: 5e8  # reduce_bucket_size
lone_bucket: true
