covers: Megatron-LM and Megatron-DeepSpeed up to 2023
timed_in_runs: true
strategies:
  ddp: {uses: megatron-local, with: [tp, pp, ep, expert_tp]}
  zero1: {uses: deepspeed-pipeline, with: [tp, pp, ep, expert_tp]}
  zero2: {uses: deepspeed-zero12, with: [tp, ulysses], offload: [optimizer]}
  zero3: {uses: deepspeed-zero3, with: [tp, ulysses], offload: [optimizer, all]}
  fsdp: {stand_in: fsdp2}
  hsdp: {stand_in: fsdp2}
schedules: [1f1b, interleaved]
recompute: [none, attention, full]
methods: [full]
precisions: [fp32, tf32, fp16-mixed, bf16-mixed]
stage_split: uneven
attention: flash2
fused_kernels: true
fused_loss: false
packs_projections: true
scatters_messages: true
tensor_parallel: async
plain_loss_kernel: in-place
fused_loss_kernel: streaming
unfused: [gate, rope]  # only bias with GELU, softmax, dropout and the norms have kernels
pads_vocabulary: true  # --make-vocab-size-divisible-by
loader_workers: 2  # --num-workers
micro_batch_overhead_ms: 1  # an estimate, of the data loader and the loop
searches: [expandable-segments]
# Fitted to the reference runs.
pointwise_efficiency: 0.872
launch_us: 29.2
routing_us: 1520
collective_launch_us: 109
step_overhead_ms: 7.83
fragmentation: 0.199
saved_fragmentation: 0.0994
caching: 0.0554
