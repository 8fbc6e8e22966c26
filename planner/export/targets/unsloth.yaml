kind: trainer
written_for: Unsloth 2026.10.9
checked: from-docs
frameworks: [unsloth]
usual_for: unsloth
honours: [training.lora.dropout, layout.offload_activations]
uses: [trainer-arguments, pytorch-collectives, checkpoint, rows]
runs:
  - {strategies: [ddp], precisions: [fp16-mixed, bf16-mixed, bf16]}
fixes: {training.fused_kernels: true, training.fused_loss: true}
conditions:
  unsloth_checkpoints: offload_activations recompute=full
  full_bf16: method=full compute_dtype=bfloat16
refuses:
  - {when: cpu, reason: needs GPUs}
packages: |
  - unsloth==2026.10.9
program: |
  - {{path.train_unsloth.py}}
files:
  train_unsloth.py:
    text: |
      {{>heading}}
      from unsloth import FastLanguageModel  # first, as it patches the others

      import json
      import os
      from typing import Any

      from datasets import load_dataset
      from transformers.trainer_utils import get_last_checkpoint
      from trl import SFTConfig, SFTTrainer

      model, tokenizer = FastLanguageModel.from_pretrained(
          model_name={{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}"YOUR_MODEL"{{/pretrained}},
          max_seq_length={{seq_len}},
          load_in_4bit={{bool.method.qlora}},
          full_finetuning={{bool.method.full}},
          {{#full_bf16}}float32_mixed_precision={{bool.mixed}},{{/full_bf16}}
          use_gradient_checkpointing={{#unsloth_checkpoints}}"unsloth"{{/unsloth_checkpoints}}{{^unsloth_checkpoints}}{{bool.recompute.full}}{{/unsloth_checkpoints}},
          device_map={"": int(os.environ["LOCAL_RANK"])},
      )
      {{^method.full}}
      model = FastLanguageModel.get_peft_model(
          model,
          r={{lora_rank}},
          lora_alpha={{lora_alpha}},
          lora_dropout={{lora_dropout}},
          target_modules="{{lora_module_list}}".split(","),
          use_gradient_checkpointing={{#unsloth_checkpoints}}"unsloth"{{/unsloth_checkpoints}}{{^unsloth_checkpoints}}{{bool.recompute.full}}{{/unsloth_checkpoints}},
      )
      {{/method.full}}
      arguments = SFTConfig(
          output_dir="outputs/{{slug}}",
          max_length={{seq_len}},
          packing={{bool.fills_by_packing}},
          per_device_train_batch_size={{micro_batch}},
          gradient_accumulation_steps={{accumulation}},
          {{#by_steps}}max_steps={{steps}},{{/by_steps}}
          {{#by_epochs}}num_train_epochs={{epochs}},{{/by_epochs}}
          save_steps={{save_steps}},
          save_total_limit=2,
          bf16={{bool.compute_dtype.bfloat16}},
          fp16={{bool.compute_dtype.float16}},
          gradient_checkpointing={{bool.recompute.full}},
          optim="{{>optim}}",
          {{#optimizer.sgd-momentum}}optim_args="momentum=0.9",{{/optimizer.sgd-momentum}}
          ddp_find_unused_parameters=False,
      )
      {{#data_loader}}data = load_dataset("{{data_loader}}", data_files={{data}}, split="train"){{/data_loader}}
      {{^data_loader}}data = load_dataset({{#data}}{{data}}{{/data}}{{^data}}"YOUR_DATASET"{{/data}}, split="train"){{/data_loader}}
      {{#renames_columns}}


      {{>usual_row}}


      data = data.map(usual_row, remove_columns=data.column_names)
      {{/renames_columns}}
      trainer = SFTTrainer(model=model, processing_class=tokenizer, train_dataset=data, args=arguments)
      os.makedirs(arguments.output_dir, exist_ok=True)
      trainer.train(resume_from_checkpoint=get_last_checkpoint(arguments.output_dir))
      trainer.save_model()
