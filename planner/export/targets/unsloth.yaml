kind: trainer
written_for: Unsloth 2026.10.9
checked: from-docs
frameworks: [transformers]
uses: [trainer-arguments, pytorch-collectives, checkpoint]
prefers: {training.attention: flash2}
runs:
  - {strategies: [ddp], precisions: [fp16-mixed, bf16-mixed, bf16]}
fixes: {training.fused_kernels: true, training.fused_loss: true}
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

      import os

      from datasets import load_dataset
      from trl import SFTConfig, SFTTrainer

      model, tokenizer = FastLanguageModel.from_pretrained(
          model_name={{#pretrained}}{{pretrained}}{{/}}{{^pretrained}}"YOUR_MODEL"{{/}},
          max_seq_length={{seq_len}},
          load_in_4bit={{?method=qlora}},
          full_finetuning={{?method=full}},
          {{#method=full compute_dtype=bfloat16}}float32_mixed_precision={{?mixed}},{{/}}
          use_gradient_checkpointing={{?recompute=full}},
          device_map={"": int(os.environ["LOCAL_RANK"])},
      )
      {{^method=full}}
      model = FastLanguageModel.get_peft_model(
          model,
          r={{lora_rank}},
          lora_alpha={{lora_alpha}},
          lora_dropout=0,
          target_modules=[{{#lora_modules}}"{{name}}", {{/}}],
          use_gradient_checkpointing={{?recompute=full}},
      )
      {{/}}
      arguments = SFTConfig(
          output_dir="outputs/{{slug}}",
          max_length={{seq_len}},
          packing=False,
          per_device_train_batch_size={{micro_batch}},
          gradient_accumulation_steps={{accumulation}},
          {{#steps}}max_steps={{steps}},{{/}}
          bf16={{?compute_dtype=bfloat16}},
          fp16={{?compute_dtype=float16}},
          gradient_checkpointing={{?recompute=full}},
          optim="{{optim}}",
          {{#optimizer=sgd-momentum}}optim_args="momentum=0.9",{{/}}
          ddp_find_unused_parameters=False,
      )
      data = load_dataset({{#data}}{{data}}{{/}}{{^data}}"YOUR_DATASET"{{/}}, split="train")
      trainer = SFTTrainer(model=model, processing_class=tokenizer, train_dataset=data, args=arguments)
      trainer.train()
      trainer.save_model()
notes:
  - text: The forecast is for transformers with fused kernels. Unsloth's own kernels are not modelled.
