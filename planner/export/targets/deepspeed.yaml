kind: trainer
written_for: DeepSpeed 0.20.3
checked: run
frameworks: [transformers, trl, pytorch, megatron-legacy]
uses: [own-script, zero, trainer-arguments]
runs:
  - {strategies: [ddp, zero1, zero2, zero3], with: [tp, pp], recompute: [none, attention, full],
     precisions: [fp32, tf32, fp16-mixed, bf16-mixed, bf16]}
  - {when: strategy_is_open, strategies: [zero1, zero2, zero3]}
packages: |
  - deepspeed==0.20.3
  {{#has_hf_trainer}}- "transformers[torch]==5.27.1"{{/has_hf_trainer}}
env: |
  MESHPLAN_DEEPSPEED_CONFIG: {{path.deepspeed.json}}
  {{#has_hf_trainer}}MESHPLAN_TRAINING_ARGUMENTS: {{path.training_arguments.yaml}}{{/has_hf_trainer}}
program: |
  - {{script}}
  {{#has_hf_trainer}}- [--deepspeed, {{path.deepspeed.json}}]{{/has_hf_trainer}}
  {{^has_hf_trainer}}- [--deepspeed, --deepspeed_config, {{path.deepspeed.json}}]{{/has_hf_trainer}}
files:
  deepspeed.json:
    text: |
      {{>zero_config}}
  training_arguments.yaml:
    when: has_hf_trainer
    text: |
      {{>heading}}
      # For a script with a Trainer: HfArgumentParser(TrainingArguments).parse_yaml_file(PATH).
      deepspeed: {{path.deepspeed.json}}
      {{>training_arguments}}
      {{>liger_arguments}}
notes:
  - when: framework=transformers
    text: |
      The files are for a Trainer, whose arguments must match those in $MESHPLAN_TRAINING_ARGUMENTS. For a script that calls deepspeed.initialize, give --framework pytorch.
  - {when: plain_loading, message: note_load_model, arguments: ["{{weights_dtype}}", "{{>attn_implementation}}"]}
  - {when: "!plain_loading", text: "{{>loading_note}}"}
  - when: recompute=full !framework=transformers
    text: "{{script}} has to checkpoint every layer: DeepSpeed's config cannot turn that on."
  - when: strategy=ddp
    text: This is ZeRO stage 0, and the forecast is for PyTorch's DDP, which holds its buffers differently.
