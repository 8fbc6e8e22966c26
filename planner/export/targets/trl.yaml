kind: trainer
written_for: TRL 1.20.0
checked: run
frameworks: [trl]
usual_for: trl
honours: [training.task, training.batching, training.pad_to_multiple_of, training.lora.dropout, training.base_dtype,
          training.lora.modules_to_save, stack.engine_sleeps, layout.offload_activations]
uses: [accelerate-launch, checkpoint, resuming]
script: ""
fixes: {training.fused_loss: true}  # SFTTrainer takes the loss in chunks
values:
  pad_multiple: 2 * cp  # a ring gives each rank two pieces of a sequence
  odd_pad: pad_to % pad_multiple
  script_name: {of: task, dpo: dpo, reward: reward, grpo: grpo, distill: distillation, else: sft}
conditions:
  has_program: ""
  pads: pad_to>1
  pads_for_ring: cp>1 !pads
  packs: batching=packed | fills_by_packing
  own_reward: reward !reward=format
cannot:
  - {when: "!plain cp>1", reason: has no context parallelism for this training.task}
refuses:
  - {when: "has_pairs !batching=padded | generates batching=packed,padding-free", reason: has no such training.batching for this task}
  - {when: "!plain batching=padded pad_to>1", reason: is given no training.pad_to_multiple_of for this task}
  - {when: pad_to>1 cp>1 odd_pad>0, reason: needs 2 x cp to divide the length that it pads to}
  - {when: task=distill !generates, reason: "distils only on the student's own completions; give training.rollout"}
  - {when: task=dpo reference=none, reason: has no DPO with training.reference none}
  - {when: engine=server, reason: starts no server; set training.rollout.engine to colocate}
  - {when: method=full !base_dtype=bf16, reason: takes training.base_dtype only with adapters}
packages: |
  - trl==1.20.0
  - transformers==5.27.1
  - accelerate==1.16.0
  {{#has_adapters}}- peft==0.22.0{{/has_adapters}}
  {{#engine.colocate}}- vllm==0.35.0{{/engine.colocate}}
  {{#liger_layers}}- liger-kernel==0.8.7{{/liger_layers}}
program: |
  {{#own_script}}- {{script}}{{/own_script}}
  {{^own_script}}- [{{path.start.py}}, -m, trl.scripts.{{script_name}}]{{/own_script}}
  {{#plain}}- [--config, {{path.sft.yaml}}]{{/plain}}
  {{#has_pairs}}- [--config, {{path.pairs.yaml}}]{{/has_pairs}}
  {{#task.grpo}}- [--config, {{path.grpo.yaml}}]{{/task.grpo}}
  {{#task.distill}}- [--config, {{path.distill.yaml}}]{{/task.distill}}
partials:
  model_arguments: |-
    {{>heading}}
    model_name_or_path: {{>model_name}}
    {{^data_loader}}dataset_name: {{>data_name}}{{/data_loader}}
    {{#data_loader}}
    datasets:
      - path: {{data_loader}}
        data_files: {{data}}
    {{/data_loader}}
    dtype: {{>load_dtype}}
    attn_implementation: {{>attn_implementation}}
    {{#fsdp}}model_init_kwargs: {device_map: null}  # TRL would spread a reference over the GPUs{{/fsdp}}
    use_peft: {{bool.has_adapters}}
    {{#has_adapters}}
    lora_r: {{lora_rank}}
    lora_alpha: {{lora_alpha}}
    lora_dropout: {{lora_dropout}}
    {{#saves_modules}}lora_modules_to_save: [{{saved_module_list}}]{{/saves_modules}}
    lora_target_modules: [{{#all_linear}}all-linear{{/all_linear}}{{^all_linear}}{{lora_module_list}}{{/all_linear}}]
    {{/has_adapters}}
    load_in_4bit: {{bool.in_4_bits}}
    {{#in_8_bits}}load_in_8bit: true{{/in_8_bits}}
    {{#in_4_bits}}
    bnb_4bit_quant_type: nf4
    use_bnb_nested_quant: true
    {{^strategy.ddp}}bnb_4bit_quant_storage: {{compute_dtype}}{{/strategy.ddp}}
    {{/in_4_bits}}
  step_arguments: |-
    {{>training_arguments}}
    {{#offload_activations}}activation_offloading: true{{/offload_activations}}
    use_liger_kernel: {{bool.liger_layers}}
  rollout_arguments: |-
    max_completion_length: {{completion_len}}
    vllm_max_model_length: {{seq_len}}
    use_vllm: {{bool.engine.colocate}}
    {{#engine.colocate}}
    vllm_mode: colocate
    vllm_gpu_memory_utilization: {{engine_share}}
    vllm_tensor_parallel_size: {{engine_tp}}
    vllm_enable_sleep_mode: {{bool.engine_sleeps}}
    {{/engine.colocate}}
files:
  sft.yaml:
    when: plain
    text: |
      {{>model_arguments}}

      {{^has_lengths}}# The forecast is for sequences of this whole length.{{/has_lengths}}
      max_length: {{seq_len}}
      packing: {{bool.packs}}
      {{#fills_by_packing}}packing_strategy: wrapped{{/fills_by_packing}}
      {{#batching.padding-free}}padding_free: true{{/batching.padding-free}}
      {{#pads}}pad_to_multiple_of: {{pad_to}}{{/pads}}
      {{#pads_for_ring}}pad_to_multiple_of: {{pad_multiple}}{{/pads_for_ring}}
      {{>step_arguments}}
  pairs.yaml:
    when: has_pairs
    text: |
      {{>model_arguments}}
      {{#task.reward}}lora_task_type: SEQ_CLS{{/task.reward}}

      max_length: {{seq_len}}
      {{#task.dpo}}precompute_ref_log_probs: {{bool.reference.precomputed}}{{/task.dpo}}
      {{#drops_out}}disable_dropout: false{{/drops_out}}
      {{>step_arguments}}
  grpo.yaml:
    when: task=grpo
    text: |
      {{>model_arguments}}
      {{#own_reward}}reward_funcs: [{{reward}}]{{/own_reward}}
      {{#reward.format}}reward_funcs: [get_soft_overlong_punishment]{{/reward.format}}
      {{^reward}}reward_funcs: [YOUR_MODULE.YOUR_REWARD]{{/reward}}

      num_generations: {{generations}}
      beta: {{#reference.model}}0.04{{/reference.model}}{{^reference.model}}0.0{{/reference.model}}
      {{>rollout_arguments}}
      {{>step_arguments}}
  distill.yaml:
    when: task=distill
    text: |
      {{>model_arguments}}
      teacher_model_name_or_path: {{#teacher}}{{teacher}}{{/teacher}}{{^teacher}}YOUR_TEACHER{{/teacher}}
      teacher_model_init_kwargs: {dtype: {{compute_dtype}}, device_map: null}

      {{>rollout_arguments}}
      {{>step_arguments}}
notes:
  - when: task=grpo !reward
    text: Name your reward function in {{path.grpo.yaml}}, or give --reward.
  - when: generates
    text: TRL does not shorten prompts, so drop those that are longer than training.rollout.prompt_len.
