# DeepSpeed's ZeRO stages 1 and 2 (runtime/zero/stage_1_and_2.py).
master: copy
gradients: fresh
reduce_dtype: bf16
overlap: false  # overlap_comm is on by default at stage 3 only
bucket: 2e8     # reduce_bucket_size in the Hugging Face and Lightning examples
staging: 2e8    # contiguous_gradients
upcast: 1e18    # the rank's whole partition is raised to fp32 for the step
hook_us: 40
flattens: true
loading: each-rank
pinning: flat
saves_whole: true  # clone_tensors_for_torch_save
keeps_narrow: true  # runtime/bf16_optimizer.py
lone_bucket: true
reduces_whole: true  # use_multi_rank_bucket_allreduce
