# The configs that tools ship, as far as they bear on a forecast. A file of the same name wins.
trl:  # TRL 1.20.0: trl/accelerate_configs
  single_gpu: {distributed_type: "NO", mixed_precision: bf16, num_processes: 1}
  multi_gpu: {distributed_type: MULTI_GPU, mixed_precision: bf16, num_processes: 8}
  fsdp1: {distributed_type: FSDP, mixed_precision: bf16, num_processes: 8, fsdp_config: {fsdp_version: 1}}
  fsdp2: {distributed_type: FSDP, mixed_precision: bf16, num_processes: 8, fsdp_config: {fsdp_version: 2}}
  zero1: {distributed_type: DEEPSPEED, mixed_precision: bf16, num_processes: 8, deepspeed_config: {zero_stage: 1}}
  zero2: {distributed_type: DEEPSPEED, mixed_precision: bf16, num_processes: 8, deepspeed_config: {zero_stage: 2}}
  zero3: {distributed_type: DEEPSPEED, mixed_precision: bf16, num_processes: 8, deepspeed_config: {zero_stage: 3}}
ms-swift:  # ms-swift 4.6.0: swift/config
  zero0: &zero0 {train_batch_size: auto, zero_optimization: {stage: 0}}
  zero1: {train_batch_size: auto, zero_optimization: {stage: 1, overlap_comm: false}}
  zero2: &zero2 {train_batch_size: auto, zero_optimization: {stage: 2, overlap_comm: false}}
  zero3: &zero3 {train_batch_size: auto, zero_optimization: {stage: 3, overlap_comm: false}}
  zero2_offload: &zero2_offload
    {train_batch_size: auto, zero_optimization: {stage: 2, overlap_comm: false, offload_optimizer: {device: cpu}}}
  zero3_offload: &zero3_offload
    train_batch_size: auto
    zero_optimization: {stage: 3, overlap_comm: false, offload_optimizer: {device: cpu}, offload_param: {device: cpu}}
  fsdp2: {fsdp: full_shard auto_wrap, fsdp_config: {fsdp_version: 2, activation_checkpointing: true}}
llamafactory:  # LLaMA-Factory 0.9.5: examples/deepspeed
  ds_z0_config.json: *zero0
  ds_z2_config.json: *zero2
  ds_z3_config.json: *zero3
  ds_z2_offload_config.json: *zero2_offload
  ds_z3_offload_config.json: *zero3_offload
axolotl:  # Axolotl 0.19.0: what `axolotl fetch deepspeed_configs` writes
  zero1.json: {train_batch_size: auto, zero_optimization: {stage: 1, overlap_comm: true}}
  zero2.json: {train_batch_size: auto, zero_optimization: {stage: 2, overlap_comm: true, offload_optimizer: {device: cpu}}}
  zero3.json: &overlapped {train_batch_size: auto, zero_optimization: {stage: 3, overlap_comm: true}}
  zero3_bf16.json: *overlapped
  zero3_bf16_cpuoffload_all.json:
    train_batch_size: auto
    zero_optimization: {stage: 3, overlap_comm: true, offload_optimizer: {device: cpu}, offload_param: {device: cpu}}
