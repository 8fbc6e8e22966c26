covers: meshplan's own worker
trains_any_module: true
strategies:
  ddp: {uses: meshplan, with: [tp, pp, ring, ulysses, ep], offload: [optimizer]}
  zero1: {uses: meshplan, with: [tp, pp, ring, ulysses, ep], offload: [optimizer]}
  zero2: {uses: meshplan, with: [tp, pp, ring, ulysses, ep], offload: [optimizer]}
  zero3: {uses: meshplan-sharded, with: [tp, pp, ring, ulysses, ep], offload: [optimizer, all]}
  fsdp: {uses: meshplan-sharded, with: [tp, pp, ring, ulysses, ep], offload: [optimizer, all]}
  hsdp: {uses: meshplan-sharded, with: [tp, pp, ring, ulysses, ep], offload: [optimizer, all]}
schedules: [gpipe, 1f1b, interleaved, zero-bubble, zbv, dualpipev]
takes_stage_layers: true
recompute: [none, attention, selective, full]
methods: [full, lora]
precisions: [fp32, bf16-mixed, bf16]
stage_split: uneven
attention: flash2
fused_kernels: true
fused_loss: true
packs_projections: true
skips_dropout: true  # so that every layout gives the same losses
tensor_parallel: plain
plain_loss_kernel: in-place
fused_loss_kernel: deferred
pair_communicators: true
# Estimates for a loop in C++; no GPU run has checked them.
pointwise_efficiency: 1
launch_us: 6
collective_launch_us: 18
micro_batch_overhead_ms: 0.1
step_overhead_ms: 0.5
fragmentation: 0.1
caching: 0.1
