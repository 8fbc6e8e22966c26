# DeepSpeed's ZeRO stage 3 (runtime/zero/stage3.py).
master: copy
gradients: buffer
reduce_dtype: bf16
overlap: true
prefetch: 1
upcast: 1e9   # sub_group_size
hook_us: 607  # fitted to the reference runs: fetch and release hooks run in Python around every module
live: 1e9     # stage3_max_live_parameters, which its prefetching fills
staging: 5e8  # reduce_bucket_size
pinning: flat
saves_whole: true  # stage3_gather_16bit_weights_on_model_save
lone_bucket: true
saves_frozen_inputs: true  # runtime/zero/linear.py
