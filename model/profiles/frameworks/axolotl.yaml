extends: trl
covers: Axolotl 0.21.0
fused_loss: false  # it trains with Trainer's loss, unless a plugin is on
fused_loss_kernel: chunked  # Liger or cut cross-entropy
lora_kernels: true  # utils/schemas/config.py: check_auto_enable_lora_kernels
narrows_qlora_adapters: false
allocator: expandable  # utils/__init__.py: set_pytorch_cuda_alloc_conf
eval_batch: 0  # eval_batch_size follows micro_batch_size
