# transformers' TrainingArguments.
values:
  plain_optim:
    {of: optimizer, adamw: adamw_torch_fused, adamw-8bit: adamw_8bit, lion: lion_32bit, adafactor: adafactor, sgd: sgd,
     sgd-momentum: sgd, paged-adamw: paged_adamw_32bit, paged-adamw-8bit: paged_adamw_8bit}
  usual_attn: {of: attention, eager: eager, else: sdpa}
  flash_attn: {of: attention, flash3: flash_attention_3, else: flash_attention_2}
conditions:
  bf16_autocast: precision=bf16-mixed | precision=bf16 autocast strategy=ddp
  mixed_fp16: mixed compute_dtype=float16
  fp32_on_gpus: precision=fp32,tf32 !cpu
  cpu_with_zero: cpu zero
  has_attention: heads>0
  # Only flash-attn's kernels skip padding without a mask, or stand in where SDPA cannot.
  skips_padding: "!attention_mask has_lengths !masks_padding | !attention_mask batching=packed,padding-free"
  # Ulysses drops the mask, which is all that SDPA knows of a window.
  hides_window: cp>1 cp_kind=ulysses any_window>0 seq_len>any_window
  needs_more_than_sdpa: skips_padding | lacks_sdpa | hides_window | !usual_attention
  beyond_sdpa: "!attention=eager has_flash_attn needs_more_than_sdpa"
  # bitsandbytes' optimizers fail on FSDP2's tensors, and torchao's do not.
  torchao_optimizer: fsdp optimizer=adamw-8bit
  drops_out: "!lora_dropout=0.0"
  wide_base: has_adapters base_dtype=fp32
  plain_loading: heads>0 method=full
honours: [training.attention, stack.sync_each_batch, stack.model_kernels, training.fused_loss, training.fused_kernels]
notes:
  - when: recurrent_packages
    text: The forecast needs the kernels of the recurrent layers, from {{recurrent_packages}}.
cannot:
  - {when: "fsdp optimizer=adafactor,lion,paged-adamw,paged-adamw-8bit", reason: has no such optimizer that works under FSDP2}
  - {when: hides_window !has_flash_attn, reason: needs flash-attn to keep a sliding window under Ulysses}
refuses:
  - {when: "!plain_optim", reason: has no such optimizer}
packages: |
  {{#torchao_optimizer}}- torchao==0.18.0{{/torchao_optimizer}}
  {{#beyond_sdpa}}- flash-attn==2.8.3{{/beyond_sdpa}}
partials:
  optim: |-
    {{#torchao_optimizer}}adamw_torch_8bit{{/torchao_optimizer}}{{^torchao_optimizer}}{{plain_optim}}{{/torchao_optimizer}}
  attn_implementation: |-
    {{#beyond_sdpa}}{{flash_attn}}{{/beyond_sdpa}}{{^beyond_sdpa}}{{usual_attn}}{{/beyond_sdpa}}
  load_dtype: |-
    {{#wide_base}}float32{{/wide_base}}{{^wide_base}}{{weights_dtype}}{{/wide_base}}
  run_arguments: |-
    output_dir: outputs/{{slug}}
    save_steps: {{save_steps}}
    save_total_limit: 2
  training_arguments: |-
    per_device_train_batch_size: {{micro_batch}}
    gradient_accumulation_steps: {{accumulation}}
    {{#by_steps}}max_steps: {{steps}}{{/by_steps}}
    {{#by_epochs}}num_train_epochs: {{epochs}}{{/by_epochs}}
    {{>run_arguments}}
    bf16: {{#zero}}{{bool.compute_dtype.bfloat16}}{{/zero}}{{^zero}}{{bool.bf16_autocast}}{{/zero}}
    fp16: {{bool.mixed_fp16}}
    {{#fp32_on_gpus}}tf32: {{bool.precision.tf32}}{{/fp32_on_gpus}}
    {{#syncs_each_batch}}accelerator_config: {gradient_accumulation_kwargs: {sync_each_batch: true} }{{/syncs_each_batch}}
    {{#fsdp}}# FSDP does any recomputation itself.{{/fsdp}}
    gradient_checkpointing: {{bool.model_checkpoints}}
    {{#compiled}}torch_compile: true{{/compiled}}
    optim: {{>optim}}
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
    Load the model in {{weights_dtype}}{{#has_attention}} with {{>attn_implementation}} attention{{/has_attention}}{{^method.full}}, and add {{method}} adapters of rank {{lora_rank}}{{/method.full}}.
