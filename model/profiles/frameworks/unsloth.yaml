extends: trl
covers: Unsloth 2026.10.9
strategies:
  zero1: {stand_in: deepspeed-zero12}
  zero2: {stand_in: deepspeed-zero12}
  zero3: {stand_in: deepspeed-zero3}
  fsdp: {stand_in: fsdp2}
  hsdp: {stand_in: fsdp2}
precisions: [fp16-mixed, bf16-mixed, bf16]
attention: flash2
fused_kernels: true
unfused: []
fused_loss_kernel: chunked  # unsloth_zoo/fused_losses/cross_entropy_loss.py
lora_kernels: true  # kernels/fast_lora.py
narrows_qlora_adapters: false
offload_activations: true  # use_gradient_checkpointing="unsloth"
allocator: expandable  # unsloth_zoo/__init__.py
masks_padding: false  # it calls FlashAttention itself
searches: []  # it turns on all that it has
