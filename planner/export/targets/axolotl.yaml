kind: trainer
written_for: Axolotl 0.19.0
checked: parsed
frameworks: [transformers, axolotl]
usual_for: axolotl
honours: [training.batching, training.lora.dropout, training.lora.modules_to_save, stack.reshard_after_forward,
          layout.offload_activations]
uses: [zero, trainer-arguments, pytorch-collectives, checkpoint]
prefers: {training.attention: flash2}
runs:
  - with: [ring]
values:
  attn_implementation: {of: attention, eager: eager, flash3: flash_attention_3, else: flash_attention_2}
conditions:
  axolotl_compiles: precision=fp8 | compiled
  fills_rows: "!has_lengths | batching=packed,max-length"
  unquantized: "!method=qlora"
refuses:
  - {when: cpu, reason: needs GPUs}
  - {when: cp>1 !attention=flash2, reason: needs flash2 for a context ring}
packages: |
  - axolotl==0.19.0
  - flash-attn
  {{#has_cp}}- ring-flash-attn{{/has_cp}}
  {{#zero}}- deepspeed==0.20.3{{/zero}}
program: |
  - [-m, axolotl.cli.train, {{path.axolotl.yaml}}]
files:
  axolotl.yaml:
    text: |
      {{>heading}}
      base_model: {{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}YOUR_MODEL{{/pretrained}}
      datasets:
        - path: {{#data}}{{data}}{{/data}}{{^data}}YOUR_DATASET{{/data}}
          type: chat_template
      output_dir: outputs/{{slug}}
      learning_rate: 0.00002

      sequence_len: {{seq_len}}
      sample_packing: {{bool.batching.packed}}
      pad_to_sequence_len: {{bool.fills_rows}}
      {{#batching.padding-free}}batch_flattening: true{{/batching.padding-free}}
      micro_batch_size: {{micro_batch}}
      gradient_accumulation_steps: {{accumulation}}
      {{#has_steps}}max_steps: {{steps}}{{/has_steps}}
      bf16: {{bool.compute_dtype.bfloat16}}
      fp16: {{bool.compute_dtype.float16}}
      tf32: {{bool.precision.tf32}}
      {{#precision.fp8}}fp8: true{{/precision.fp8}}
      {{#axolotl_compiles}}torch_compile: true{{/axolotl_compiles}}
      optimizer: {{optim}}
      {{#optimizer.sgd-momentum}}optim_args: momentum=0.9{{/optimizer.sgd-momentum}}
      attn_implementation: {{attn_implementation}}
      gradient_checkpointing: {{bool.model_checkpoints}}
      load_in_4bit: {{bool.method.qlora}}
      {{^method.full}}
      adapter: {{method}}
      lora_r: {{lora_rank}}
      lora_alpha: {{lora_alpha}}
      lora_dropout: {{lora_dropout}}
      {{#saves_modules}}
      lora_modules_to_save:
        {{#saves_embedding}}- embed_tokens{{/saves_embedding}}
        {{#saves_head}}- lm_head{{/saves_head}}
      {{/saves_modules}}
      lora_target_linear: {{bool.all_linear}}
      {{^all_linear}}
      lora_target_modules:
        {{#lora_targets}}
        - {{name}}_proj
        {{/lora_targets}}
      {{/all_linear}}
      {{/method.full}}
      {{#offload_activations}}activation_offloading: true{{/offload_activations}}
      {{#any_fusion}}
      plugins: [axolotl.integrations.liger.LigerPlugin]
      liger_rms_norm: {{bool.liger_layers}}
      liger_rope: {{bool.liger_layers}}
      liger_glu_activation: {{bool.liger_layers}}
      liger_fused_linear_cross_entropy: {{bool.fused_loss}}
      {{/any_fusion}}
      {{#zero}}deepspeed: {{path.deepspeed.json}}{{/zero}}
      {{#syncs_each_batch}}accelerator_config: {gradient_accumulation_kwargs: {sync_each_batch: true} }{{/syncs_each_batch}}
      {{#fsdp}}
      fsdp_version: 2
      fsdp_config:
        auto_wrap_policy: TRANSFORMER_BASED_WRAP
        reshard_after_forward: {{bool.reshard_after_forward}}
        activation_checkpointing: {{bool.recompute.full}}
        offload_params: {{bool.offload.all}}
        cpu_ram_efficient_loading: {{bool.unquantized}}
        state_dict_type: SHARDED_STATE_DICT
      {{/fsdp}}
      {{#has_device_mesh}}
      dp_replicate_size: {{dp_replicate}}
      dp_shard_size: {{dp_shard}}
      context_parallel_size: {{cp}}
      {{/has_device_mesh}}
  deepspeed.json:
    when: zero
    text: |
      {{>zero_config}}
notes:
  - when: mixed method=full !zero
    text: >-
      Without DeepSpeed, Axolotl trains 16-bit weights with no fp32 copy, and so needs less memory than this forecast.
      Set training.precision to bf16 to plan for that.
  - text: The learning rate and the data set's type in {{path.axolotl.yaml}} are only a start.
