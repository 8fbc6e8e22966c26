covers: your own loop, Lightning, Composer, torchtune
timed_in_runs: true
default_for_others: true
trains_any_module: true
strategies:
  ddp: {uses: torch-ddp}
  zero1: {uses: deepspeed-zero12, offload: [optimizer]}
  zero2: {uses: deepspeed-zero12, offload: [optimizer]}
  zero3: {uses: deepspeed-zero3, offload: [optimizer, all]}
  fsdp: {uses: fsdp2, with: [tp, ring], offload: [all]}
  hsdp: {uses: fsdp2, with: [tp, ring], offload: [all]}
recompute: [none, selective, full]
tasks: [dpo, reward, distill, grpo]  # with a loss of your own
methods: [full, lora, qlora]
precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp16, bf16, fp8]
stage_split: uneven
attention: flash3  # SDPA takes cuDNN on Hopper and Blackwell (pytorch/pytorch: sdp_utils.cpp), and flash2 elsewhere
fused_kernels: false
fused_loss: false
packs_projections: false
tensor_parallel: plain
plain_loss_kernel: upcast
fused_loss_kernel: tiled  # a head in pieces, projected again in backward, as in Cut Cross Entropy and prime-rl
foreach_optimizer: true  # torch.optim's default on a GPU
micro_batch_overhead_ms: 1  # an estimate, of the data loader and the loop
offered_for: [full]
searches: [fused-kernels, fused-optimizer, expandable-segments]
# Fitted to the reference runs.
pointwise_efficiency: 0.911
launch_us: 18.7
routing_us: 895
collective_launch_us: 151
step_overhead_ms: 3.37
fragmentation: 0.198
saved_fragmentation: 0.0439
caching: 0.229
compiles: true
