kind: trainer
written_for: accelerate 1.16.0 and transformers 5.27.1
checked: run
frameworks: [transformers]
usual_for: transformers
uses: [own-script, accelerate-launch]
packages: |
  - accelerate==1.16.0
  - transformers==5.27.1
  {{#zero}}- deepspeed==0.20.3{{/zero}}
  {{^method.full}}- peft{{/method.full}}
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
  - text: >-
      {{script}} has to use a batch of {{micro_batch}}{{#model_checkpoints}}, with gradient checkpointing{{/model_checkpoints}}.
      A Trainer gets that from the file in $MESHPLAN_TRAINING_ARGUMENTS.
  - text: "{{>loading_note}}"
  - when: cp>1
    text: A Trainer shares each sequence among the {{cp}} ranks of a group. A loop of your own has to do that itself.
