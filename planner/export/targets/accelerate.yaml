kind: trainer
written_for: accelerate 1.16.0 and transformers 5.27.1
checked: run
frameworks: [transformers, trl]
usual_for: transformers
uses: [accelerate-launch, resuming]
script: train.py
conditions:
  # Given data and no script, it writes one.
  has_program: "!own_script data causal_lm pretrained"
  starts_program: has_program
  lacks_script: "!own_script !has_program"
  pads_rows: "!fills_by_packing"
packages: |
  - accelerate==1.16.0
  - transformers==5.27.1
  {{#has_program}}- datasets==5.2.0{{/has_program}}
  {{^method.full}}- peft==0.22.0{{/method.full}}
  {{#any_fusion}}- liger-kernel==0.8.7{{/any_fusion}}
env: |
  MESHPLAN_TRAINING_ARGUMENTS: {{path.training_arguments.yaml}}
program: |
  {{^has_program}}- {{script}}{{/has_program}}
  {{#has_program}}- [{{path.start.py}}, {{path.train_lm.py}}]{{/has_program}}
files:
  training_arguments.yaml:
    text: |
      {{>heading}}
      # For a script with a Trainer: HfArgumentParser(TrainingArguments).parse_yaml_file(PATH).
      {{>training_arguments}}
      {{>liger_arguments}}
  train_lm.py:
    when: has_program
    text: |
      {{>heading}}
      """Trains a causal language model with Trainer. Further arguments override those of its file."""

      import json
      import os
      from typing import Any

      import torch
      import transformers
      import yaml
      from datasets import load_dataset

      MODEL = {{pretrained}}
      SEQ_LEN = {{seq_len}}

      parser = transformers.HfArgumentParser(transformers.TrainingArguments)
      with open(os.environ["MESHPLAN_TRAINING_ARGUMENTS"]) as file:
          parser.set_defaults(**yaml.safe_load(file))
      (arguments,) = parser.parse_args_into_dataclasses()
      tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
      tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token


      {{>usual_row}}


      def tokens_of(row: dict[str, Any]) -> dict[str, list[int]]:
          {{#renames_columns}}row = usual_row(row){{/renames_columns}}
          if "input_ids" in row:
              ids = row["input_ids"]
          elif "messages" in row:
              ids = tokenizer.apply_chat_template(row["messages"], return_dict=True)["input_ids"]
          else:
              text = row["text"] if "text" in row else row["prompt"] + row["completion"]
              ids = [*tokenizer(text)["input_ids"], tokenizer.eos_token_id]
          return {"input_ids": ids{{#pads_rows}}[:SEQ_LEN]{{/pads_rows}} }


      {{#fills_by_packing}}
      def full_rows(rows: dict[str, list[list[int]]]) -> dict[str, list[list[int]]]:
          ids = [token for row in rows["input_ids"] for token in row]
          return {"input_ids": [ids[end - SEQ_LEN : end] for end in range(SEQ_LEN, len(ids) + 1, SEQ_LEN)]}


      {{/fills_by_packing}}
      def collate(rows: list[dict[str, list[int]]]) -> dict[str, torch.Tensor]:
          batch = dict(tokenizer.pad(rows, return_tensors="pt"{{#has_cp}}, pad_to_multiple_of=2 * {{cp}}{{/has_cp}}))
          return batch | {"labels": batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)}


      with arguments.main_process_first():
          {{#data_loader}}data = load_dataset("{{data_loader}}", data_files={{data}}, split="train"){{/data_loader}}
          {{^data_loader}}data = load_dataset({{data}}, split="train"){{/data_loader}}
          data = data.map(tokens_of, remove_columns=data.column_names)
          {{#fills_by_packing}}data = data.map(full_rows, batched=True){{/fills_by_packing}}

      model = transformers.AutoModelForCausalLM.from_pretrained(
          MODEL,
          dtype=torch.{{>load_dtype}},
          attn_implementation="{{>attn_implementation}}",
          {{#in_4_bits}}
          quantization_config=transformers.BitsAndBytesConfig(
              load_in_4bit=True,
              bnb_4bit_quant_type="nf4",
              bnb_4bit_use_double_quant=True,
              bnb_4bit_compute_dtype=torch.{{compute_dtype}},
              {{^strategy.ddp}}bnb_4bit_quant_storage=torch.{{compute_dtype}},{{/strategy.ddp}}
          ),
          {{/in_4_bits}}
      )
      {{#has_adapters}}
      import peft

      {{#in_4_bits}}{{#strategy.ddp}}model = peft.prepare_model_for_kbit_training(model, use_gradient_checkpointing=False){{/strategy.ddp}}{{/in_4_bits}}
      modules = {{#all_linear}}"all-linear"{{/all_linear}}{{^all_linear}}"{{lora_module_list}}".split(","){{/all_linear}}
      adapters = peft.LoraConfig(r={{lora_rank}}, lora_alpha={{lora_alpha}}, target_modules=modules, task_type="CAUSAL_LM")
      model = peft.get_peft_model(model, adapters)
      {{/has_adapters}}
      trainer = transformers.Trainer(model, arguments, collate, data, processing_class=tokenizer)
      trainer.train()
      trainer.save_model()
notes:
  - {when: lacks_script, message: note_starts_train_py}
  - {when: lacks_script causal_lm pretrained, text: "With --data, a script is written for you."}
  - {when: "!has_program !model_checkpoints", message: note_use_batch, arguments: ["{{script}}", "{{micro_batch}}"]}
  - when: "!has_program model_checkpoints"
    text: >-
      {{script}} has to use a batch of {{micro_batch}}, with gradient checkpointing.
      A Trainer gets that from the file in $MESHPLAN_TRAINING_ARGUMENTS.
  - {when: "!has_program plain_loading", message: note_load_model, arguments: ["{{weights_dtype}}", "{{>attn_implementation}}"]}
  - {when: "!has_program !plain_loading", text: "{{>loading_note}}"}
  - when: "!has_program cp>1"
    message: note_trainer_shares_sequences
    arguments: ["{{cp}}"]
