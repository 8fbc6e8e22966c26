covers: NeMo AutoModel
timed_in_runs: true
splits_any_context: true
strategies:
  ddp: {uses: torch-ddp}
  zero1: {stand_in: megatron-core}
  zero2: {stand_in: fsdp2-titan}
  zero3: {stand_in: fsdp2-titan}
  fsdp: {uses: fsdp2-titan, with: [tp, pp, ring, ep], offload: [all]}
  hsdp: {uses: fsdp2-titan, with: [tp, pp, ring, ep], offload: [all]}
schedules: [gpipe, 1f1b, interleaved]
recompute: [none, full]
methods: [full, lora, qlora]
precisions: [fp32, bf16-mixed, bf16, fp8]
stage_split: uneven
attention: flash3  # SDPA takes cuDNN on Hopper and Blackwell (pytorch/pytorch: sdp_utils.cpp), and flash2 elsewhere
fused_kernels: true  # Liger, or Transformer Engine and grouped products in its own models
fused_loss: false
packs_projections: false
tensor_parallel: plain
plain_loss_kernel: upcast
fused_loss_kernel: chunked
holds_messages: true  # torch/distributed/pipelining/stage.py
micro_batch_overhead_ms: 1  # an estimate, of the data loader and the loop
saved_fragmentation: 0.02  # dry runs of transformers' layers waste less than this
searches: [fused-loss, expandable-segments]
kernels_from: cut-cross-entropy
# Fitted to the reference runs.
pointwise_efficiency: 0.911
launch_us: 19.6
routing_us: 895
collective_launch_us: 151
step_overhead_ms: 10.8
fragmentation: 0.438
caching: 0.0378
