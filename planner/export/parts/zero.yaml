# DeepSpeed's config, for every trainer that hands it the ZeRO stages.
runs:
  - when: precision=fp16
    strategies: [ddp, fsdp, hsdp]  # it has no optimizer state in fp16
values:
  zero3_bucket: hidden * hidden  # as transformers fills in "auto"
  persistence_threshold: 10 * hidden  # likewise
  short_reduce_dtype: {of: reduce_dtype, float32: fp32, bfloat16: bf16, float16: fp16}
conditions:
  other_optimizer: "!optimizer=adamw"
  sets_buckets: "!strategy=zero3 bucket>0"
refuses:
  - when: strategy=zero2,zero3 pp>1
    reason: cannot pipeline this, as DeepSpeed's pipeline engine refuses ZeRO-2 and ZeRO-3
partials:
  zero_config: |-
    {
      "_written_for": "DeepSpeed 0.20.3, by meshplan",
      "train_batch_size": {{^has_cp}}{{global_batch}}{{/has_cp}}{{#has_cp}}"auto"{{/has_cp}},
      "train_micro_batch_size_per_gpu": {{micro_batch}},
      "gradient_accumulation_steps": {{accumulation}},
      "gradient_clipping": {{#has_hf_trainer}}"auto"{{/has_hf_trainer}}{{^has_hf_trainer}}1.0{{/has_hf_trainer}},
      "bf16": {
        {{#precision.bf16}}"bf16_master_weights_and_grads": true,{{/precision.bf16}}
        {{#precision.bf16}}"bf16_optimizer_states": true,{{/precision.bf16}}
        "enabled": {{bool.compute_dtype.bfloat16}}
      },
      "fp16": {
        "enabled": {{bool.compute_dtype.float16}}
      },
      "communication_data_type": "{{short_reduce_dtype}}",
      "zero_allow_untested_optimizer": {{bool.other_optimizer}},
      "zero_force_ds_cpu_optimizer": {{bool.optimizer.adamw}},
      "zero_optimization": {
        "stage": {{zero_stage}},
        {{^offload.none}}"offload_optimizer": {"device": "cpu", "pin_memory": true},{{/offload.none}}
        {{#offload.all}}"offload_param": {"device": "cpu", "pin_memory": true},{{/offload.all}}
        {{#strategy.zero3}}
        "reduce_bucket_size": {{staging}},
        "stage3_prefetch_bucket_size": {{zero3_bucket}},
        "stage3_param_persistence_threshold": {{persistence_threshold}},
        "stage3_max_live_parameters": 1000000000,
        "stage3_max_reuse_distance": 1000000000,
        "stage3_gather_16bit_weights_on_model_save": true,
        "sub_group_size": 1000000000,
        {{/strategy.zero3}}
        {{#sets_buckets}}
        "reduce_bucket_size": {{bucket}},
        "allgather_bucket_size": {{bucket}},
        {{/sets_buckets}}
        "contiguous_gradients": true,
        "overlap_comm": {{bool.overlap}}
      }
    }
