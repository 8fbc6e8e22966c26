covers: torchtitan
timed_in_runs: true
offered_for: [full]
strategies:
  ddp: {uses: torch-ddp}
  zero1: {stand_in: megatron-core}
  zero2: {uses: fsdp2-titan, with: [tp, pp, ring, ep], offload: [all]}  # reshard_after_forward: never
  zero3: {stand_in: fsdp2-titan}
  fsdp: {uses: fsdp2-titan, with: [tp, pp, ring, ep], offload: [all]}
  hsdp: {uses: fsdp2-titan, with: [tp, pp, ring, ep], offload: [all]}
schedules: [gpipe, 1f1b, interleaved, zero-bubble, zbv, dualpipev]
takes_stage_layers: true  # pipeline_parallel_module_fqns_per_model_part
recompute: [none, selective, full]
methods: [full]
precisions: [fp32, bf16-mixed, bf16, fp8, mxfp8]
stage_split: uneven
attention: flash3  # SDPA takes cuDNN on Hopper and Blackwell (pytorch/pytorch: sdp_utils.cpp), and flash2 elsewhere
fused_kernels: false  # compile is off by default
fused_loss: false
packs_projections: false
tensor_parallel: plain
plain_loss_kernel: upcast
fused_loss_kernel: streaming  # the compiled loss
holds_messages: true  # torch/distributed/pipelining/stage.py
retains_graph: true  # torch/distributed/pipelining/_backward.py: stage_backward_input
micro_batch_overhead_ms: 1  # an estimate, of the data loader and the loop
default_for_pretraining: true
searches: [fused-loss, fused-kernels, expandable-segments]
# Fitted to the reference runs.
pointwise_efficiency: 0.911
launch_us: 18.7
routing_us: 895
collective_launch_us: 151
step_overhead_ms: 7.83
fragmentation: 0.198
saved_fragmentation: 0.0439
caching: 0.0387
compiles: true
