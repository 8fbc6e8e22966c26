# transformers' TrainingArguments.
spells:
  optim:
    {of: optimizer, adamw: adamw_torch_fused, adamw-8bit: adamw_8bit, lion: lion_32bit, adafactor: adafactor, sgd: sgd,
     sgd-momentum: sgd}
  attn_implementation: {of: attention, eager: eager, else: sdpa}
refuses:
  - {when: "!optim", reason: has no such optimizer}
partials:
  training_arguments: |
    per_device_train_batch_size: {{micro_batch}}
    gradient_accumulation_steps: {{accumulation}}
    {{#steps}}max_steps: {{steps}}{{/}}
    bf16: {{#zero_stage}}{{?compute_dtype=bfloat16}}{{/}}{{^zero_stage}}{{?precision=bf16-mixed}}{{/}}
    fp16: {{?mixed compute_dtype=float16}}
    {{#precision=fp32,tf32 !cpu}}tf32: {{?precision=tf32}}{{/}}
    {{#fsdp}}# FSDP does any recomputation itself.{{/}}
    gradient_checkpointing: {{?recompute=full !fsdp}}
    optim: {{optim}}
    {{#optimizer=sgd-momentum}}optim_args: momentum=0.9{{/}}
    {{#strategy=ddp}}ddp_find_unused_parameters: false{{/}}
    {{#cpu !zero_stage}}use_cpu: true{{/}}
    {{#cpu zero_stage}}ddp_backend: gloo{{/}}
  liger_arguments: |
    use_liger_kernel: {{#fused_kernels}}true{{/}}{{^fused_kernels}}{{?fused_loss}}{{/}}
    {{^!fused_kernels !fused_loss}}
    liger_kernel_config:
      fused_linear_cross_entropy: {{?fused_loss}}
      {{^fused_kernels}}rms_norm: false{{/}}
      {{^fused_kernels}}rope: false{{/}}
      {{^fused_kernels}}swiglu: false{{/}}
    {{/}}
  loading_note: |
    Load the model in {{weights_dtype}}{{#heads}} with {{attn_implementation}} attention{{/}}{{#!method=full}}, and add {{method}} adapters of rank {{lora_rank}}{{/}}.
