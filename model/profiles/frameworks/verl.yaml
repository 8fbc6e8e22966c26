extends: transformers
covers: verl 0.9.1, with its FSDP engine
tasks: [distill, grpo]
strategies:
  ddp: {stand_in: torch-ddp}
  zero1: {stand_in: deepspeed-zero12}
  zero2: {stand_in: fsdp2-titan}
  zero3: {stand_in: fsdp2-titan}
  # workers/engine/fsdp/transformer_impl.py gathers in bf16 and reduces in fp32.
  fsdp: {uses: fsdp2-titan, with: [ulysses], offload: [all]}
  hsdp: {uses: fsdp2-titan, with: [ulysses], offload: [all]}
methods: [full, lora]
precisions: [fp16-mixed, bf16-mixed]
fsdp_version: 1  # trainer/config/engine/fsdp.yaml
attention: flash2
autocast: true
foreach_optimizer: true
plain_loss_kernel: streaming  # utils/torch_functional.py: flash-attn's cross-entropy, with its backward in place
fused_loss_kernel: tiled  # utils/experimental/torch_functional.py
fused_experts: true  # transformers 5
narrows_reference: true
recomputes_log_probs: true
engine_sleeps: true  # trainer/config/rollout/rollout.yaml: free_cache_engine
engine_share: 0.5
allocator: expandable  # workers/engine_workers.py
batching: padding-free  # use_remove_padding
masks_padding: false  # it loads models with flash_attention_2
sync_each_batch: true
wraps_as_accelerate: false
searches: [fused-kernels, model-kernels]  # use_liger
