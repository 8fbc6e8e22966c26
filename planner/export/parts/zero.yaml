# DeepSpeed's config, for every trainer that hands it the ZeRO stages.
runs:
  - when: precision=fp16
    strategies: [ddp, fsdp, hsdp]  # it has no optimizer state in fp16
refuses:
  - when: strategy=zero2,zero3 pp>1
    reason: cannot pipeline this, as DeepSpeed's pipeline engine refuses ZeRO-2 and ZeRO-3
partials:
  zero_config: |
    {
      "_written_for": "DeepSpeed 0.20.3, by meshplan",
      "train_batch_size": {{^cp>1}}{{global_batch}}{{/}}{{#cp>1}}"auto"{{/}},
      "train_micro_batch_size_per_gpu": {{micro_batch}},
      "gradient_accumulation_steps": {{accumulation}},
      "gradient_clipping": {{#framework=transformers}}"auto"{{/}}{{^framework=transformers}}1.0{{/}},
      "bf16": {
        {{#precision=bf16}}"bf16_master_weights_and_grads": true,{{/}}
        {{#precision=bf16}}"bf16_optimizer_states": true,{{/}}
        "enabled": {{?compute_dtype=bfloat16}}
      },
      "fp16": {
        "enabled": {{?compute_dtype=float16}}
      },
      "communication_data_type": "{{short_reduce_dtype}}",
      "zero_allow_untested_optimizer": {{?!optimizer=adamw}},
      "zero_force_ds_cpu_optimizer": {{?optimizer=adamw}},
      "zero_optimization": {
        "stage": {{zero_stage}},
        {{#!offload=none}}"offload_optimizer": {"device": "cpu", "pin_memory": true},{{/}}
        {{#offload=all}}"offload_param": {"device": "cpu", "pin_memory": true},{{/}}
        {{#strategy=zero3}}
        "reduce_bucket_size": {{hidden_squared}},
        "stage3_prefetch_bucket_size": {{hidden_squared}},
        "stage3_param_persistence_threshold": {{ten_hidden}},
        "stage3_max_live_parameters": 1000000000,
        "stage3_max_reuse_distance": 1000000000,
        "stage3_gather_16bit_weights_on_model_save": true,
        "sub_group_size": 1000000000,
        {{/}}
        {{#!strategy=zero3 bucket}}
        "reduce_bucket_size": {{bucket}},
        "allgather_bucket_size": {{bucket}},
        {{/}}
        "contiguous_gradients": true,
        "overlap_comm": {{?overlap}}
      }
    }
spells:
  short_reduce_dtype: {of: reduce_dtype, float32: fp32, bfloat16: bf16, float16: fp16}
