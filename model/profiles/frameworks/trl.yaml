extends: transformers
covers: TRL 1.20.0
timed_in_runs: true
default_for_tasks: true
autocast: true  # its configs turn bf16 on
fused_loss: true
fused_loss_kernel: tiled  # kernels/chunked_logprob.py and chunked_divergence.py
fused_experts: true  # transformers 5, and PEFT from 0.19
skips_kbit_upcast: true  # no trainer calls prepare_model_for_kbit_training
narrows_qlora_adapters: true
narrows_zero3_adapters: true
reference_sharding: one-unit  # models/utils.py: prepare_fsdp shards the root alone
teacher_sharding: none  # trainer/distillation_trainer.py prepares it in evaluation mode
scores_completions: true  # logits_to_keep
only_pads_pairs: true  # trainer/dpo_trainer.py turns padding_free off
engine_share: 0.3  # trainer/grpo_config.py, where sleep mode is off
offered_for: [full, lora, qlora]
searches:
  [fused-loss, fused-kernels, model-kernels, flash-attention, expandable-segments, sync-each-batch, keep-gathered,
   offload-activations]
# Fitted to the reference runs.
pointwise_efficiency: 0.884
