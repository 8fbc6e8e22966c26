covers: nanotron
timed_in_runs: true
strategies:
  ddp: {uses: nanotron-ddp, with: [tp, pp]}
  zero1: {uses: nanotron-zero1, with: [tp, pp]}
  zero2: {stand_in: deepspeed-zero12}
  zero3: {stand_in: deepspeed-zero3}
  fsdp: {stand_in: fsdp2-titan}
  hsdp: {stand_in: fsdp2-titan}
schedules: [gpipe, 1f1b]
recompute: [none, full]
methods: [full]
precisions: [fp32, tf32, bf16-mixed, bf16]
stage_split: cost
attention: flash2
fused_kernels: true
fused_loss: false
packs_projections: true
tensor_parallel: async
plain_loss_kernel: upcast  # the fp32 logits, their transpose and the shifted copy are all live at once
fused_loss_kernel: streaming
unfused: [gate]
micro_batch_overhead_ms: 1  # an estimate, of the data loader and the loop
searches: [expandable-segments]
# Fitted to the reference runs.
pointwise_efficiency: 0.778
launch_us: 21.4
collective_launch_us: 133
step_overhead_ms: 7.83
fragmentation: 0.201
saved_fragmentation: 0.113
caching: 0.0422
recorded_share: 0.812
