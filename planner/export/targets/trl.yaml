kind: trainer
written_for: TRL 1.20.0
checked: run
frameworks: [transformers, trl]
usual_for: trl
honours: [training.lora.dropout, training.lora.modules_to_save]
uses: [accelerate-launch, checkpoint]
script: ""
fixes: {training.fused_loss: true}  # SFTTrainer takes the loss in chunks
values:
  pad_multiple: 2 * cp  # a ring gives each rank two pieces of a sequence
packages: |
  - trl==1.20.0
  - peft
  {{#zero}}- deepspeed==0.20.3{{/zero}}
  {{#fused_kernels}}- liger-kernel{{/fused_kernels}}
program: |
  {{#own_script}}- {{script}}{{/own_script}}
  {{^own_script}}- [-m, trl.scripts.sft]{{/own_script}}
  - [--config, {{path.sft.yaml}}]
files:
  sft.yaml:
    text: |
      {{>heading}}
      model_name_or_path: {{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}YOUR_MODEL{{/pretrained}}
      dataset_name: {{#data}}{{data}}{{/data}}{{^data}}YOUR_DATASET{{/data}}
      output_dir: outputs/{{slug}}
      dtype: {{weights_dtype}}
      attn_implementation: {{attn_implementation}}
      use_peft: {{bool.has_adapters}}
      {{^method.full}}
      lora_r: {{lora_rank}}
      lora_alpha: {{lora_alpha}}
      lora_dropout: {{lora_dropout}}
      {{#saves_modules}}
      lora_modules_to_save:
        {{#saves_embedding}}- embed_tokens{{/saves_embedding}}
        {{#saves_head}}- lm_head{{/saves_head}}
      {{/saves_modules}}
      lora_target_modules:
        {{#all_linear}}- all-linear{{/all_linear}}
        {{^all_linear}}
        {{#lora_targets}}
        - {{name}}_proj
        {{/lora_targets}}
        {{/all_linear}}
      {{/method.full}}
      load_in_4bit: {{bool.method.qlora}}
      {{#method.qlora}}
      bnb_4bit_quant_type: nf4
      use_bnb_nested_quant: true
      {{^strategy.ddp}}bnb_4bit_quant_storage: {{compute_dtype}}{{/strategy.ddp}}
      {{/method.qlora}}

      # The forecast is for sequences of this whole length.
      max_length: {{seq_len}}
      packing: false
      {{#has_cp}}pad_to_multiple_of: {{pad_multiple}}{{/has_cp}}
      {{>training_arguments}}
      loss_type: nll
      use_liger_kernel: {{bool.fused_kernels}}
