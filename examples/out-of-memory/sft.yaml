# A config for TRL whose micro-batch is too large. slurm.out is made up to match it.
model_name_or_path: Qwen/Qwen3-8B
max_length: 4096
per_device_train_batch_size: 16
gradient_accumulation_steps: 1
bf16: true
gradient_checkpointing: true
use_peft: true
