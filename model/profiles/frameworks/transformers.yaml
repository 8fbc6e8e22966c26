covers: Trainer, accelerate
timed_in_runs: true
default: true
offered_for: [full, lora, qlora]
trains_any_module: true
strategies:
  ddp: {uses: torch-ddp}
  zero1: {uses: deepspeed-zero12, with: [ulysses], offload: [optimizer]}
  zero2: {uses: deepspeed-zero12, with: [ulysses], offload: [optimizer]}
  zero3: {uses: deepspeed-zero3, with: [ulysses], offload: [optimizer, all]}
  fsdp: {uses: fsdp2, with: [ring], offload: [all]}
  hsdp: {uses: fsdp2, with: [ring], offload: [all]}
recompute: [none, full]
tasks: [dpo, reward, distill, grpo]  # with a loss of your own
methods: [full, lora, qlora]
precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp16, bf16, fp8]
stage_split: uneven
attention: flash3  # SDPA takes cuDNN on Hopper and Blackwell (pytorch/pytorch: sdp_utils.cpp), and flash2 elsewhere
masks_padding: true  # masking_utils.py drops the mask only where nothing is padded
eval_batch: 8  # per_device_eval_batch_size
fused_kernels: false
fused_loss: false
packs_projections: false
peft: true
quantises_whole: true  # quantizers/quantizer_bnb_4bit.py, and accelerate's utils/fsdp_utils.py
wide_adapters: true  # peft/tuners/tuners_utils.py, since 0.12
wraps_as_accelerate: true  # accelerate 1.16, utils/fsdp_utils.py: fsdp2_prepare_model
sync_each_batch: false  # Trainer accumulates under no_sync
model_kernels: false
tensor_parallel: plain
plain_loss_kernel: upcast
fused_loss_kernel: chunked  # Liger
micro_batch_overhead_ms: 1  # an estimate, of the data loader and the loop
saved_fragmentation: 0.02  # dry runs of transformers' layers waste less than this
unfused: [softmax, lora]  # Liger covers the rest
searches: [fused-loss, fused-kernels, model-kernels, flash-attention, expandable-segments, sync-each-batch, keep-gathered]
kernels_from: liger-kernel
kernels_for:  # Liger 0.8.7, transformers/monkey_patch.py: MODEL_TYPE_TO_APPLY_LIGER_FN
  [deepseek_v2, deepseek_v3, deepseek_v4, exaone4, falcon_h1, gemma, gemma2, gemma3, gemma3_text, gemma4, gemma4_text,
   glm4, gpt_oss, granite, internvl, llama, llama4, llama4_text, llava, ministral, mistral, mixtral, olmo2, olmo3, phi3,
   qwen2, qwen2_vl, qwen2_5_vl, qwen3, qwen3_moe, qwen3_next, qwen3_5, qwen3_5_text, qwen3_5_moe, qwen3_5_moe_text,
   qwen3_vl, qwen3_vl_moe, smollm3]
# Fitted to the reference runs.
pointwise_efficiency: 0.726
launch_us: 19.6
routing_us: 895
collective_launch_us: 151
step_overhead_ms: 10.8
fragmentation: 0.438
caching: 0.0378
