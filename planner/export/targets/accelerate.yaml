kind: trainer
written_for: accelerate 1.16.0 and transformers 5.27.1
checked: run
frameworks: [transformers, trl]
usual_for: transformers
uses: [own-script, accelerate-launch]
honours: [training.attention]
packages: |
  - accelerate==1.16.0
  - transformers==5.27.1
  {{#zero}}- deepspeed==0.20.3{{/zero}}
  {{^method.full}}- peft{{/method.full}}
  {{#beyond_sdpa}}- flash-attn{{/beyond_sdpa}}
  {{#any_fusion}}- liger-kernel{{/any_fusion}}
env: |
  MESHPLAN_TRAINING_ARGUMENTS: {{path.training_arguments.yaml}}
program: |
  - {{script}}
files:
  training_arguments.yaml:
    text: |
      {{>heading}}
      # For a script with a Trainer: HfArgumentParser(TrainingArguments).parse_yaml_file(PATH).
      {{>training_arguments}}
      {{>liger_arguments}}
notes:
  - {when: "!model_checkpoints", message: note_use_batch, arguments: ["{{script}}", "{{micro_batch}}"]}
  - when: model_checkpoints
    text: >-
      {{script}} has to use a batch of {{micro_batch}}, with gradient checkpointing.
      A Trainer gets that from the file in $MESHPLAN_TRAINING_ARGUMENTS.
  - {when: plain_loading !beyond_sdpa, message: note_load_model, arguments: ["{{weights_dtype}}", "{{attn_implementation}}"]}
  - {when: beyond_sdpa, message: note_load_model, arguments: ["{{weights_dtype}}", flash_attention_2]}
  - {when: "!plain_loading", text: "{{>loading_note}}"}
  - when: cp>1
    message: note_trainer_shares_sequences
    arguments: ["{{cp}}"]
