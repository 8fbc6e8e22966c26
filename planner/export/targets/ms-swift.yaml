kind: trainer
written_for: ms-swift 4.6.0
checked: run
frameworks: [ms-swift]
usual_for: ms-swift
honours: [training.task, training.batching, training.lora.dropout, training.lora.modules_to_save, training.base_dtype,
          stack.reshard_after_forward, stack.engine_sleeps, stack.offloads_for_rollout]
uses: [zero, trainer-arguments, pytorch-collectives, checkpoint, resuming]
runs:
  - precisions: [fp32, tf32, fp16-mixed, bf16-mixed, bf16]
  - {when: cpu, strategies: [ddp], with: []}
values:
  rlhf_type: {of: task, dpo: dpo, reward: rm, distill: gkd, grpo: grpo}
conditions:
  starts_program: ""
  is_text: plain data_form=text | task=pretrain
  is_sft: plain !is_text
  packs: batching=packed | fills_by_packing has_flash_attn
  needs_more_than_sdpa: skips_padding | packs | lacks_sdpa | !usual_attention
  is_simpo: task=dpo reference=none
  in_bf16: compute_dtype=bfloat16
  is_quantised: in_4_bits | in_8_bits
  own_reward: reward !reward=format
cannot:
  - {when: cp>1, reason: is given no context parallelism}
  - {when: "!plain fused_loss", reason: is given no fused loss for this training.task}
refuses:
  - {when: reference=precomputed, reason: does not precompute a reference}
  - {when: batching=max-length !generates, reason: has no such training.batching}
  - {when: "batching=packed,padding-free !has_flash_attn", reason: needs flash-attn to join samples}
  - {when: engine=server, reason: starts no server; set training.rollout.engine to colocate}
  - {when: method=full !base_dtype=bf16, reason: takes training.base_dtype only with adapters}
packages: |
  - ms-swift==4.6.0
  {{#zero}}- deepspeed==0.20.3{{/zero}}
  {{#any_fusion}}- liger-kernel==0.8.7{{/any_fusion}}
  {{#engine.colocate}}- vllm==0.35.0{{/engine.colocate}}
program: |
  - [{{path.start.py}}, -m, swift.cli.{{#is_text}}pt{{/is_text}}{{#is_sft}}sft{{/is_sft}}{{^plain}}rlhf{{/plain}}]
  {{^plain}}- [--rlhf_type, {{#is_simpo}}simpo{{/is_simpo}}{{^is_simpo}}{{rlhf_type}}{{/is_simpo}}]{{/plain}}
  - [--model, {{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}YOUR_MODEL{{/pretrained}}, --use_hf, "true"]
  - [--dataset, {{#data}}{{data}}{{/data}}{{^data}}YOUR_DATASET{{/data}}]
  {{#has_pairs}}- [--columns, '{"chosen": "response", "rejected": "rejected_response"}']{{/has_pairs}}
  - [--torch_dtype, {{#wide_base}}float32{{/wide_base}}{{^wide_base}}{{#zero}}{{compute_dtype}}{{/zero}}{{^zero}}{{weights_dtype}}{{/zero}}{{/wide_base}}]
  - [--bf16, {{bool.in_bf16}}, --fp16, {{bool.mixed_fp16}}]
  {{#fp32_on_gpus}}- [--tf32, {{bool.precision.tf32}}]{{/fp32_on_gpus}}
  - [--attn_impl, {{#beyond_sdpa}}{{flash_attn}}{{/beyond_sdpa}}{{^beyond_sdpa}}{{usual_attn}}{{/beyond_sdpa}}]
  - [--tuner_type, {{#has_adapters}}lora{{/has_adapters}}{{^has_adapters}}full{{/has_adapters}}]
  {{#has_adapters}}
  - [--lora_rank, {{lora_rank}}, --lora_alpha, {{lora_alpha}}, --lora_dropout, {{lora_dropout}}]
  - [--target_modules, {{#all_linear}}all-linear{{/all_linear}}{{^all_linear}}{{lora_module_list}}{{/all_linear}}]
  {{#saves_modules}}- [--modules_to_save, {{saved_module_list}}]{{/saves_modules}}
  {{/has_adapters}}
  {{#is_quantised}}- [--quant_method, bnb, --quant_bits, {{#in_4_bits}}4{{/in_4_bits}}{{#in_8_bits}}8{{/in_8_bits}}]{{/is_quantised}}
  {{#in_4_bits}}{{^strategy.ddp}}- [--bnb_4bit_quant_storage, {{compute_dtype}}]{{/strategy.ddp}}{{/in_4_bits}}
  - [--max_length, {{#generates}}{{prompt_len}}{{/generates}}{{^generates}}{{seq_len}}{{/generates}}, --truncation_strategy, {{#generates}}left{{/generates}}{{^generates}}right{{/generates}}]
  {{#packs}}- [--packing, "true"]{{/packs}}
  {{#batching.padding-free}}- [--padding_free, "true"]{{/batching.padding-free}}
  {{#task.distill}}
  - [--teacher_model, {{#teacher}}{{teacher}}{{/teacher}}{{^teacher}}YOUR_TEACHER{{/teacher}}]
  - [--lmbda, {{#generates}}1{{/generates}}{{^generates}}0{{/generates}}]
  {{/task.distill}}
  {{#task.grpo}}
  {{#own_reward}}- [--external_plugins, {{reward_file}}, --reward_funcs, {{reward_name}}]{{/own_reward}}
  {{^own_reward}}- [--reward_funcs, {{#reward}}format{{/reward}}{{^reward}}YOUR_REWARD{{/reward}}]{{/own_reward}}
  - [--num_generations, {{generations}}, --beta, {{#reference.model}}0.04{{/reference.model}}{{^reference.model}}0{{/reference.model}}]
  {{/task.grpo}}
  {{#generates}}- [--max_completion_length, {{completion_len}}, --use_vllm, {{bool.engine.colocate}}]{{/generates}}
  {{#engine.colocate}}
  - [--vllm_mode, colocate, --vllm_gpu_memory_utilization, {{engine_share}}, --vllm_tensor_parallel_size, {{engine_tp}}]
  - [--vllm_max_model_len, {{seq_len}}, --sleep_level, {{#engine_sleeps}}1{{/engine_sleeps}}{{^engine_sleeps}}0{{/engine_sleeps}}]
  {{#offloads_for_rollout}}- [--offload_model, "true", --offload_optimizer, "true"]{{/offloads_for_rollout}}
  {{/engine.colocate}}
  - [--per_device_train_batch_size, {{micro_batch}}, --gradient_accumulation_steps, {{accumulation}}]
  {{#by_steps}}- [--max_steps, {{steps}}]{{/by_steps}}
  {{#by_epochs}}- [--num_train_epochs, {{epochs}}]{{/by_epochs}}
  - [--gradient_checkpointing, {{bool.model_checkpoints}}]
  - [--optim, {{#torchao_optimizer}}adamw_torch_8bit{{/torchao_optimizer}}{{^torchao_optimizer}}{{plain_optim}}{{/torchao_optimizer}}]
  {{#optimizer.sgd-momentum}}- [--optim_args, momentum=0.9]{{/optimizer.sgd-momentum}}
  {{#compiled}}- [--torch_compile, "true"]{{/compiled}}
  {{#any_fusion}}
  - [--use_liger_kernel, "true"]
  - [--liger_kernel_config, '{"fused_linear_cross_entropy": {{bool.fused_loss}}{{^liger_layers}}, "rms_norm": false, "rope": false, "swiglu": false{{/liger_layers}} }']
  {{/any_fusion}}
  {{#syncs_each_batch}}- [--accelerator_config, '{"dispatch_batches": false, "gradient_accumulation_kwargs": {"sync_each_batch": true} }']{{/syncs_each_batch}}
  {{#zero}}- [--deepspeed, {{path.deepspeed.json}}]{{/zero}}
  {{#fsdp}}- [--fsdp, {{path.fsdp.json}}]{{/fsdp}}
  {{#cpu}}- [--use_cpu, "true", --ddp_backend, gloo]{{/cpu}}
  - [--output_dir, outputs/{{slug}}, --add_version, "false", --save_steps, {{save_steps}}, --save_total_limit, 2]
  - [--report_to, none]
env: |
  {{#strategy.hsdp}}
  ACCELERATE_USE_PARALLELISM_CONFIG: true
  PARALLELISM_CONFIG_DP_REPLICATE_SIZE: {{dp_replicate}}
  PARALLELISM_CONFIG_DP_SHARD_SIZE: {{dp_shard}}
  {{/strategy.hsdp}}
files:
  deepspeed.json:
    when: zero
    text: |
      {{>zero_config}}
  fsdp.json:
    when: fsdp
    text: |
      {
        "fsdp": "full_shard auto_wrap{{#offload.all}} offload{{/offload.all}}",
        "fsdp_config": {
          "fsdp_version": 2,
          "auto_wrap_policy": "TRANSFORMER_BASED_WRAP",
          "reshard_after_forward": {{bool.reshard_after_forward}},
          "activation_checkpointing": {{bool.recompute.full}},
          "cpu_ram_efficient_loading": true,
          "state_dict_type": "SHARDED_STATE_DICT"
        }
      }
notes:
  - text: If ms-swift cannot tell the model's type or template from its name, give --model_type and --template after --.
  - {when: task=grpo !reward, text: "Replace YOUR_REWARD in {{path.launch.sh}}, or give --reward."}
  - {when: own_reward, text: "{{reward_file}} has to register {{reward_name}} among ms-swift's `orms`."}
  - {when: "data_form=chat-pairs,tokens", text: ms-swift does not read rows of this form.}
