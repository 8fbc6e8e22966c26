kind: trainer
written_for: TRL 1.20.0
checked: run
frameworks: [transformers]
uses: [accelerate-launch, checkpoint]
script: ""
fixes: {training.fused_loss: true}  # SFTTrainer takes the loss in chunks
packages: |
  - trl==1.20.0
  - peft
  {{#zero_stage}}- deepspeed==0.20.3{{/}}
  {{#fused_kernels}}- liger-kernel{{/}}
program: |
  {{#own_script}}- {{script}}{{/}}
  {{^own_script}}- [-m, trl.scripts.sft]{{/}}
  - [--config, {{path.sft.yaml}}]
files:
  sft.yaml:
    text: |
      {{>heading}}
      model_name_or_path: {{#pretrained}}{{pretrained}}{{/}}{{^pretrained}}YOUR_MODEL{{/}}
      dataset_name: {{#data}}{{data}}{{/}}{{^data}}YOUR_DATASET{{/}}
      output_dir: outputs/{{slug}}
      dtype: {{weights_dtype}}
      attn_implementation: {{attn_implementation}}
      use_peft: {{?!method=full}}
      {{^method=full}}
      lora_r: {{lora_rank}}
      lora_alpha: {{lora_alpha}}
      lora_dropout: 0.0
      lora_target_modules:
        {{#all_linear}}- all-linear{{/}}
        {{^all_linear}}
        {{#lora_modules}}- {{name}}{{/}}
        {{/}}
      {{/}}
      load_in_4bit: {{?method=qlora}}
      {{#method=qlora}}
      bnb_4bit_quant_type: nf4
      use_bnb_nested_quant: true
      {{^strategy=ddp}}bnb_4bit_quant_storage: {{compute_dtype}}{{/}}
      {{/}}

      # The forecast is for sequences of this whole length.
      max_length: {{seq_len}}
      packing: false
      {{#cp>1}}pad_to_multiple_of: {{twice_cp}}{{/}}
      {{>training_arguments}}
      loss_type: nll
      use_liger_kernel: {{?fused_kernels}}
