kind: trainer
written_for: Unsloth 2026.10.9
checked: from-docs
frameworks: [transformers, unsloth]
usual_for: unsloth
honours: [training.lora.dropout]
uses: [trainer-arguments, pytorch-collectives, checkpoint]
prefers: {training.attention: flash2}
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

      import os

      from datasets import load_dataset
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
          target_modules=[{{#lora_targets}}"{{name}}_proj", {{/lora_targets}}],
          use_gradient_checkpointing={{#unsloth_checkpoints}}"unsloth"{{/unsloth_checkpoints}}{{^unsloth_checkpoints}}{{bool.recompute.full}}{{/unsloth_checkpoints}},
      )
      {{/method.full}}
      arguments = SFTConfig(
          output_dir="outputs/{{slug}}",
          max_length={{seq_len}},
          packing=False,
          per_device_train_batch_size={{micro_batch}},
          gradient_accumulation_steps={{accumulation}},
          {{#has_steps}}max_steps={{steps}},{{/has_steps}}
          bf16={{bool.compute_dtype.bfloat16}},
          fp16={{bool.compute_dtype.float16}},
          gradient_checkpointing={{bool.recompute.full}},
          optim="{{optim}}",
          {{#optimizer.sgd-momentum}}optim_args="momentum=0.9",{{/optimizer.sgd-momentum}}
          ddp_find_unused_parameters=False,
      )
      data = load_dataset({{#data}}{{data}}{{/data}}{{^data}}"YOUR_DATASET"{{/data}}, split="train")
      trainer = SFTTrainer(model=model, processing_class=tokenizer, train_dataset=data, args=arguments)
      trainer.train()
      trainer.save_model()
notes:
  - when: framework=transformers
    text: The forecast is for transformers with fused kernels. Give --framework unsloth for Unsloth's own.
