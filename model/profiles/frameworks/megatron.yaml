covers: Megatron-Core, NeMo
timed_in_runs: true
offered_for: [full]  # adapters are not worth converting a checkpoint for
splits_any_context: true
strategies:
  ddp: {uses: megatron-core, with: [tp, pp, ring, ulysses, ep, expert_tp]}
  zero1: {uses: megatron-core, with: [tp, pp, ring, ulysses, ep, expert_tp], offload: [optimizer]}
  zero2: {stand_in: fsdp2-titan}
  zero3: {stand_in: fsdp2-titan}
  fsdp: {stand_in: fsdp2-titan}
  hsdp: {stand_in: fsdp2-titan}
schedules: [1f1b, interleaved]
recompute: [none, attention, full]
tasks: [dpo, reward, distill, grpo]  # in NeMo RL, Megatron-SWIFT and verl
methods: [full, lora]
precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp8, mxfp8]
stage_split: even
attention: flash3
fused_kernels: true
fused_loss: false
packs_projections: true
tensor_parallel: pipelined  # Transformer Engine's --tp-comm-overlap
plain_loss_kernel: in-place
fused_loss_kernel: streaming
weighs_in_activation: true  # transformer/moe/experts.py
pads_vocabulary: true  # --make-vocab-size-divisible-by
loader_workers: 2  # --num-workers
# As NeMo RL 0.6 runs GRPO.
recomputes_log_probs: true
engine_sleeps: true
offloads_for_rollout: true
engine_share: 0.6
micro_batch_overhead_ms: 1  # an estimate, of the data loader and the loop
default_for_pretraining: true
searches: [fused-loss, expandable-segments]
takes_stage_layers: true  # --pipeline-model-parallel-layout
recomputes_by_layers: true  # --recompute-method block
# Fitted to the reference runs.
pointwise_efficiency: 0.848
launch_us: 49.8
routing_us: 1520
collective_launch_us: 151
step_overhead_ms: 7.83
fragmentation: 0.195
saved_fragmentation: 0.0994
caching: 0.0554
