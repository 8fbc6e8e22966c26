covers: MaxText, in JAX
timed_in_runs: true
runs_on_gpus: false
splits_any_context: true
strategies:
  ddp: {uses: compiled-whole, with: [tp, ring, ep]}
  zero1: {stand_in: compiled-whole}
  zero2: {stand_in: compiled-sharded}
  zero3: {stand_in: compiled-sharded}
  fsdp: {uses: compiled-sharded, with: [tp, ring, ep]}
  hsdp: {uses: compiled-sharded, with: [tp, ring, ep]}
recompute: [none, selective, full]
keeps_every_product: true  # remat_policy=minimal
methods: [full]
precisions: [fp32, bf16-mixed, bf16, fp8]
stage_split: even
attention: flash2  # splash attention
fused_loss: false  # num_vocab_tiling is 1
packs_projections: false
pads_vocabulary: true
skips_dropout: true  # dropout_rate is 0
weighs_in_activation: true
tensor_parallel: pipelined  # XLA's collective matmul
plain_loss_kernel: streaming  # the cast to fp32 is fused into the softmax
fused_loss_kernel: chunked
searches: [fused-loss, offload-activations]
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
