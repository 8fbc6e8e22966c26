covers: PopTorch
timed_in_runs: true
runs_on_gpus: false
strategies:
  ddp: {uses: compiled-whole, with: [pp], offload: [optimizer]}
  zero1: {uses: compiled-whole, with: [pp], offload: [optimizer]}  # replicated tensor sharding
  zero2: {stand_in: compiled-sharded}
  zero3: {stand_in: compiled-sharded}
  fsdp: {stand_in: compiled-sharded}
  hsdp: {stand_in: compiled-sharded}
schedules: [1f1b]
recompute: [none, full]
methods: [full]
precisions: [fp32, fp16-mixed, fp16]
stage_split: uneven
takes_stage_layers: true  # --layers-per-ipu
attention: eager
fused_loss: false
packs_projections: true
pads_vocabulary: true
tensor_parallel: plain
plain_loss_kernel: streaming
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
