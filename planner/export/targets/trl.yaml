kind: trainer
written_for: TRL 1.20.0
checked: run
frameworks: [transformers, trl]
usual_for: trl
honours: [training.task, training.batching, training.pad_to_multiple_of, training.lora.dropout,
          training.lora.modules_to_save, stack.engine_sleeps, training.attention, layout.offload_activations]
uses: [accelerate-launch, checkpoint]
script: ""
fixes: {training.fused_loss: true}  # SFTTrainer takes the loss in chunks
values:
  pad_multiple: 2 * cp  # a ring gives each rank two pieces of a sequence
  odd_pad: pad_to % pad_multiple
  flash_attn: {of: attention, flash3: flash_attention_3, else: flash_attention_2}
  script_name: {of: task, dpo: dpo, reward: reward, grpo: grpo, else: sft}
conditions:
  joins_samples: batching=packed,padding-free
  # Only flash-attn's kernels skip padding, and keep attention inside a sample, without a mask.
  needs_flash_attn: "!attention=eager !attention_mask joins_samples | beyond_sdpa"
  pads: pad_to>1
  pads_for_ring: cp>1 !pads
  plain: task=pretrain,sft
  has_pairs: task=dpo,reward
  drops_out: "!lora_dropout=0.0"
refuses:
  - {when: "has_pairs !batching=padded | task=grpo joins_samples", reason: has no such training.batching for this task}
  - {when: "!plain batching=padded pad_to>1", reason: is given no training.pad_to_multiple_of for this task}
  - {when: pad_to>1 cp>1 odd_pad>0, reason: needs 2 x cp to divide the length that it pads to}
  - {when: task=distill, reason: has no files for training.task distill}
  - {when: "!plain !framework=trl", reason: runs this training.task only under the framework trl}
  - {when: "!plain cp>1", reason: has no context parallelism for this training.task}
  - {when: task=dpo reference=none, reason: has no DPO with training.reference none}
  - {when: engine=server, reason: starts no server; set training.rollout.engine to colocate}
packages: |
  - trl==1.20.0
  - peft
  {{#needs_flash_attn}}- flash-attn{{/needs_flash_attn}}
  {{#engine.colocate}}- vllm{{/engine.colocate}}
  {{#zero}}- deepspeed==0.20.3{{/zero}}
  {{#liger_layers}}- liger-kernel{{/liger_layers}}
program: |
  {{#own_script}}- {{script}}{{/own_script}}
  {{^own_script}}- [-m, trl.scripts.{{script_name}}]{{/own_script}}
  {{#plain}}- [--config, {{path.sft.yaml}}]{{/plain}}
  {{#has_pairs}}- [--config, {{path.pairs.yaml}}]{{/has_pairs}}
  {{#task.grpo}}- [--config, {{path.grpo.yaml}}]{{/task.grpo}}
partials:
  model_arguments: |-
    {{>heading}}
    model_name_or_path: {{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}YOUR_MODEL{{/pretrained}}
    dataset_name: {{#data}}{{data}}{{/data}}{{^data}}YOUR_DATASET{{/data}}
    output_dir: outputs/{{slug}}
    dtype: {{weights_dtype}}
    attn_implementation: {{#needs_flash_attn}}{{flash_attn}}{{/needs_flash_attn}}{{^needs_flash_attn}}{{attn_implementation}}{{/needs_flash_attn}}
    use_peft: {{bool.has_adapters}}
    {{^method.full}}
    lora_r: {{lora_rank}}
    lora_alpha: {{lora_alpha}}
    lora_dropout: {{lora_dropout}}
    {{#saves_modules}}
    lora_modules_to_save:
      {{#saves_embedding}}- embed_tokens{{/saves_embedding}}
      {{#saves_head}}- lm_head{{/saves_head}}
    {{/saves_modules}}
    lora_target_modules:
      {{#all_linear}}- all-linear{{/all_linear}}
      {{^all_linear}}
      {{#lora_targets}}
      - {{name}}_proj
      {{/lora_targets}}
      {{/all_linear}}
    {{/method.full}}
    load_in_4bit: {{bool.method.qlora}}
    {{#method.qlora}}
    bnb_4bit_quant_type: nf4
    use_bnb_nested_quant: true
    {{^strategy.ddp}}bnb_4bit_quant_storage: {{compute_dtype}}{{/strategy.ddp}}
    {{/method.qlora}}
files:
  sft.yaml:
    when: plain
    text: |
      {{>model_arguments}}

      {{^has_lengths}}# The forecast is for sequences of this whole length.{{/has_lengths}}
      max_length: {{seq_len}}
      packing: {{bool.batching.packed}}
      {{#batching.padding-free}}padding_free: true{{/batching.padding-free}}
      {{#pads}}pad_to_multiple_of: {{pad_to}}{{/pads}}
      {{#pads_for_ring}}pad_to_multiple_of: {{pad_multiple}}{{/pads_for_ring}}
      {{>training_arguments}}
      {{#offload_activations}}activation_offloading: true{{/offload_activations}}
      loss_type: nll
      use_liger_kernel: {{bool.liger_layers}}
  pairs.yaml:
    when: has_pairs
    text: |
      {{>model_arguments}}
      {{#task.reward}}lora_task_type: SEQ_CLS{{/task.reward}}

      max_length: {{seq_len}}
      {{#task.dpo}}precompute_ref_log_probs: {{bool.reference.precomputed}}{{/task.dpo}}
      {{#drops_out}}disable_dropout: false{{/drops_out}}
      {{#offload_activations}}activation_offloading: true{{/offload_activations}}
      {{>training_arguments}}
      use_liger_kernel: {{bool.liger_layers}}
  grpo.yaml:
    when: task=grpo
    text: |
      {{>model_arguments}}
      reward_funcs: [YOUR_MODULE.YOUR_REWARD]

      max_completion_length: {{completion_len}}
      num_generations: {{generations}}
      beta: {{#reference.model}}0.04{{/reference.model}}{{^reference.model}}0.0{{/reference.model}}
      use_vllm: {{bool.engine.colocate}}
      {{#engine.colocate}}
      vllm_mode: colocate
      vllm_gpu_memory_utilization: {{engine_share}}
      vllm_tensor_parallel_size: {{engine_tp}}
      vllm_max_model_length: {{seq_len}}
      vllm_enable_sleep_mode: {{bool.engine_sleeps}}
      {{/engine.colocate}}
      {{>training_arguments}}
      use_liger_kernel: {{bool.liger_layers}}
notes:
  - when: task=grpo
    text: >-
      Name your reward function in {{path.grpo.yaml}}, where any beta is only a start. TRL does not shorten prompts, so
      drop those that are longer than training.rollout.prompt_len.
