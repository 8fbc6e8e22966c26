covers: the Cerebras Model Zoo
timed_in_runs: true
runs_on_gpus: false
streams_weights: true
strategies:
  ddp: {uses: weight-streaming}
  zero1: {stand_in: weight-streaming}
  zero2: {stand_in: weight-streaming}
  zero3: {stand_in: weight-streaming}
  fsdp: {stand_in: weight-streaming}
  hsdp: {stand_in: weight-streaming}
recompute: [none, full]
methods: [full]
precisions: [fp16-mixed, bf16-mixed]
stage_split: even
attention: flash2
fused_loss: false
packs_projections: true
pads_vocabulary: true
tensor_parallel: plain
plain_loss_kernel: in-place
fused_loss_kernel: streaming
# The step is one compiled program: it is fused, the host launches nothing, and no allocator caches.
whole_graph: true
fused_kernels: true
pointwise_efficiency: 1
launch_us: 0
collective_launch_us: 0
micro_batch_overhead_ms: 0
step_overhead_ms: 2  # an estimate
fragmentation: 0
caching: 0
