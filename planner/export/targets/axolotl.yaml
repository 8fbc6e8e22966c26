kind: trainer
written_for: Axolotl 0.19.0
checked: parsed
frameworks: [axolotl]
usual_for: axolotl
honours: [stack.engine_sleeps, training.task, training.batching, training.lora.dropout, training.lora.modules_to_save, training.base_dtype,
          training.lora.quantize_experts, stack.reshard_after_forward, layout.offload_activations]
uses: [zero, trainer-arguments, pytorch-collectives, checkpoint]
prefers: {training.attention: flash2}
runs:
  - with: [ring]
conditions:
  axolotl_compiles: precision=fp8 | compiled
  packs: batching=packed | fills_by_packing
  fills_rows: packs | batching=max-length
  unquantized: "!in_4_bits !in_8_bits"
  needs_more_than_sdpa: skips_padding | packs | lacks_sdpa | names_attention | cp>1
  has_turns: data_form=chat,sharegpt | data_form=unknown plain
  has_server: engine=server
  own_reward: reward !reward=format
cannot:
  - {when: cp>1 cp_kind=ulysses, reason: has only a ring for context parallelism}
  - {when: "cp>1 attention=eager | cp>1 !has_flash_attn", reason: needs flash-attn for a context ring}
  - {when: "fsdp method=qlora task=dpo", reason: has no DPO on quantised weights under FSDP2}
refuses:
  - {when: cpu, reason: needs GPUs}
  - {when: cp>1 !attention=flash2, reason: needs flash2 for a context ring}
  - {when: task=distill, reason: "distils only from stored log-probabilities or a teacher's server"}
  - {when: has_server, reason: starts no server; set training.rollout.engine to colocate}
  - {when: "!plain batching=packed,padding-free", reason: has no such training.batching for this task}
  - {when: "wide_base | method=full !base_dtype=bf16", reason: holds frozen weights in 16 bits or fewer}
packages: |
  - axolotl==0.19.0
  {{#has_cp}}- ring-flash-attn==0.1.8{{/has_cp}}
  {{#zero}}- deepspeed==0.20.3{{/zero}}
  {{#engine.colocate}}- "axolotl[vllm]==0.19.0"{{/engine.colocate}}
program: |
  - [-m, axolotl.cli.train, {{path.axolotl.yaml}}]
partials:
  data_set: |-
    datasets:
      - path: {{>data_name}}
        {{#data_loader}}ds_type: {{data_loader}}{{/data_loader}}
        split: train
        {{#data_form.text}}type: completion{{/data_form.text}}
        {{#data_form.text}}field: {{text_column}}{{/data_form.text}}
        {{#has_turns}}type: chat_template{{/has_turns}}
        {{#has_turns}}{{#text_column}}field_messages: {{text_column}}{{/text_column}}{{/has_turns}}
        {{#data_form.sharegpt}}message_property_mappings: {role: from, content: value}{{/data_form.sharegpt}}
        {{#data_form.answers}}
        type:
          field_instruction: {{prompt_column}}
          {{#input_column}}field_input: {{input_column}}{{/input_column}}
          field_output: {{answer_column}}
          format: "{instruction}\n\n{input}"
          no_input_format: "{instruction}"
        {{/data_form.answers}}
        {{#task.dpo}}{{^data_form.chat-pairs}}type: passthrough.default{{/data_form.chat-pairs}}{{/task.dpo}}
        {{#task.dpo}}{{#data_form.chat-pairs}}type: chat_template.argilla_chat{{/data_form.chat-pairs}}{{/task.dpo}}
        {{#task.reward}}type: bradley_terry.chat_template{{/task.reward}}
files:
  axolotl.yaml:
    text: |
      {{>heading}}
      base_model: {{>model_name}}
      {{>data_set}}
      {{>run_arguments}}
      auto_resume_from_checkpoints: true
      learning_rate: 0.00002
      {{#task.dpo}}
      rl: {{#reference.none}}simpo{{/reference.none}}{{^reference.none}}dpo{{/reference.none}}
      {{#reference.precomputed}}precompute_ref_log_probs: true{{/reference.precomputed}}
      {{/task.dpo}}
      {{#task.reward}}
      reward_model: true
      model_type: AutoModelForSequenceClassification
      num_labels: 1
      remove_unused_columns: false
      {{/task.reward}}
      {{#task.grpo}}
      rl: grpo
      trl:
        {{#own_reward}}reward_funcs: [{{reward}}]{{/own_reward}}
        {{#reward.format}}reward_funcs: [trl.rewards.think_format_reward]{{/reward.format}}
        {{^reward}}reward_funcs: [YOUR_MODULE.YOUR_REWARD]{{/reward}}
        max_completion_length: {{completion_len}}
        num_generations: {{generations}}
        beta: {{#reference.model}}0.04{{/reference.model}}{{^reference.model}}0.0{{/reference.model}}
        use_vllm: {{bool.engine.colocate}}
      {{#engine.colocate}}
        vllm_mode: colocate
        vllm_enable_sleep_mode: {{bool.engine_sleeps}}
      vllm:
        gpu_memory_utilization: {{engine_share}}
        tensor_parallel_size: {{engine_tp}}
      {{/engine.colocate}}
      {{/task.grpo}}

      sequence_len: {{seq_len}}
      sample_packing: {{bool.packs}}
      pad_to_sequence_len: {{bool.fills_rows}}
      {{#batching.padding-free}}batch_flattening: true{{/batching.padding-free}}
      micro_batch_size: {{micro_batch}}
      gradient_accumulation_steps: {{accumulation}}
      {{#by_steps}}max_steps: {{steps}}{{/by_steps}}
      {{#by_epochs}}num_epochs: {{epochs}}{{/by_epochs}}
      bf16: {{bool.compute_dtype.bfloat16}}
      fp16: {{bool.compute_dtype.float16}}
      tf32: {{bool.precision.tf32}}
      {{#precision.fp8}}fp8: true{{/precision.fp8}}
      {{#axolotl_compiles}}torch_compile: true{{/axolotl_compiles}}
      optimizer: {{>optim}}
      {{#optimizer.sgd-momentum}}optim_args: momentum=0.9{{/optimizer.sgd-momentum}}
      attn_implementation: {{>attn_implementation}}
      gradient_checkpointing: {{bool.model_checkpoints}}
      load_in_4bit: {{bool.in_4_bits}}
      {{#in_8_bits}}load_in_8bit: true{{/in_8_bits}}
      {{#has_adapters}}
      adapter: {{#in_4_bits}}qlora{{/in_4_bits}}{{^in_4_bits}}lora{{/in_4_bits}}
      lora_r: {{lora_rank}}
      lora_alpha: {{lora_alpha}}
      lora_dropout: {{lora_dropout}}
      {{#saves_modules}}lora_modules_to_save: [{{saved_module_list}}]{{/saves_modules}}
      lora_target_linear: {{bool.all_linear}}
      {{^all_linear}}lora_target_modules: [{{lora_module_list}}]{{/all_linear}}
      {{#quantize_experts}}quantize_moe_experts: true{{/quantize_experts}}
      {{/has_adapters}}
      {{#offload_activations}}activation_offloading: true{{/offload_activations}}
      {{#any_fusion}}
      plugins: [axolotl.integrations.liger.LigerPlugin]
      liger_rms_norm: {{bool.liger_layers}}
      liger_rope: {{bool.liger_layers}}
      liger_glu_activation: {{bool.liger_layers}}
      liger_fused_linear_cross_entropy: {{bool.fused_loss}}
      {{/any_fusion}}
      {{#zero}}deepspeed: {{path.deepspeed.json}}{{/zero}}
      {{#syncs_each_batch}}accelerator_config: {gradient_accumulation_kwargs: {sync_each_batch: true} }{{/syncs_each_batch}}
      {{#fsdp}}
      fsdp_version: 2
      fsdp_config:
        auto_wrap_policy: TRANSFORMER_BASED_WRAP
        reshard_after_forward: {{bool.reshard_after_forward}}
        activation_checkpointing: {{bool.recompute.full}}
        offload_params: {{bool.offload.all}}
        cpu_ram_efficient_loading: {{bool.unquantized}}
        state_dict_type: SHARDED_STATE_DICT
        final_state_dict_type: FULL_STATE_DICT
      {{/fsdp}}
      {{#has_device_mesh}}
      dp_replicate_size: {{dp_replicate}}
      dp_shard_size: {{dp_shard}}
      context_parallel_size: {{cp}}
      {{/has_device_mesh}}
  deepspeed.json:
    when: zero
    text: |
      {{>zero_config}}
notes:
  - when: mixed method=full !zero
    text: >-
      Without DeepSpeed, Axolotl trains 16-bit weights with no fp32 copy, and so needs less memory than this forecast.
      Set training.precision to bf16 to plan for that.
  - text: The learning rate in {{path.axolotl.yaml}} is only a start.
  - {when: data_form=unknown plain, text: "The data set is taken to hold chats under `messages`."}
  - {when: task=grpo !reward, text: "Name your reward function in {{path.axolotl.yaml}}, or give --reward."}
