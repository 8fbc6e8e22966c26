# transformers' TrainingArguments.
values:
  optim:
    {of: optimizer, adamw: adamw_torch_fused, adamw-8bit: adamw_8bit, lion: lion_32bit, adafactor: adafactor, sgd: sgd,
     sgd-momentum: sgd, paged-adamw: paged_adamw_32bit, paged-adamw-8bit: paged_adamw_8bit}
  attn_implementation: {of: attention, eager: eager, else: sdpa}
conditions:
  bf16_autocast: precision=bf16-mixed | precision=bf16 autocast strategy=ddp
  mixed_fp16: mixed compute_dtype=float16
  fp32_on_gpus: precision=fp32,tf32 !cpu
  cpu_with_zero: cpu zero
  has_attention: heads>0
  # Only flash-attn's kernels skip padding without a mask, or stand in where SDPA cannot.
  beyond_sdpa: "!attention=eager !attention_mask has_lengths !masks_padding | !attention=eager lacks_sdpa"
  plain_loading: heads>0 method=full
honours: [stack.sync_each_batch, stack.model_kernels, training.fused_loss, training.fused_kernels]
notes:
  - when: recurrent_packages
    text: The forecast needs the kernels of the recurrent layers, from {{recurrent_packages}}.
refuses:
  - {when: "!optim", reason: has no such optimizer}
partials:
  training_arguments: |-
    per_device_train_batch_size: {{micro_batch}}
    gradient_accumulation_steps: {{accumulation}}
    {{#has_steps}}max_steps: {{steps}}{{/has_steps}}
    bf16: {{#zero}}{{bool.compute_dtype.bfloat16}}{{/zero}}{{^zero}}{{bool.bf16_autocast}}{{/zero}}
    fp16: {{bool.mixed_fp16}}
    {{#fp32_on_gpus}}tf32: {{bool.precision.tf32}}{{/fp32_on_gpus}}
    {{#syncs_each_batch}}accelerator_config: {gradient_accumulation_kwargs: {sync_each_batch: true} }{{/syncs_each_batch}}
    {{#fsdp}}# FSDP does any recomputation itself.{{/fsdp}}
    gradient_checkpointing: {{bool.model_checkpoints}}
    {{#compiled}}torch_compile: true{{/compiled}}
    optim: {{optim}}
    {{#optimizer.sgd-momentum}}optim_args: momentum=0.9{{/optimizer.sgd-momentum}}
    {{#strategy.ddp}}ddp_find_unused_parameters: false{{/strategy.ddp}}
    {{#cpu_without_zero}}use_cpu: true{{/cpu_without_zero}}
    {{#cpu_with_zero}}ddp_backend: gloo{{/cpu_with_zero}}
  liger_arguments: |-
    use_liger_kernel: {{bool.any_fusion}}
    {{#any_fusion}}
    liger_kernel_config:
      fused_linear_cross_entropy: {{bool.fused_loss}}
      {{^liger_layers}}rms_norm: false{{/liger_layers}}
      {{^liger_layers}}rope: false{{/liger_layers}}
      {{^liger_layers}}swiglu: false{{/liger_layers}}
    {{/any_fusion}}
  loading_note: |-
    Load the model in {{weights_dtype}}{{#has_attention}} with {{attn_implementation}} attention{{/has_attention}}{{^method.full}}, and add {{method}} adapters of rank {{lora_rank}}{{/method.full}}.
