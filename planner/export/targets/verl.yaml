kind: trainer
written_for: verl 0.9.1
checked: parsed
frameworks: [verl]
usual_for: verl
honours: [training.task, training.batching, training.fused_kernels, training.fused_loss, training.base_dtype,
          stack.model_kernels, stack.engine_sleeps, stack.offloads_for_rollout, stack.fsdp_version,
          stack.reshard_after_forward, layout.offload_activations]
uses: checkpoint
values:
  step_prompts: global_batch / generations
conditions:
  removes_padding: "!batching=max-length"
  own_reward: reward !reward=format
  narrow_base: has_adapters base_dtype=bf16
cannot:
  - {when: offload=all fsdp_version=1, reason: offloads while it trains only under FSDP2}
  - {when: cp>1 batching=max-length, reason: needs padding removed for Ulysses}
refuses:
  - {when: cpu, reason: needs GPUs}
  - {when: "!task=grpo", reason: is given only GRPO}
  - {when: "!engine=colocate", reason: "is given only an engine on the trainer's GPUs; set training.rollout.engine to colocate"}
  - {when: "!optimizer=adamw", reason: is given only AdamW}
  - {when: "batching=packed | has_lengths batching=padded", reason: has no such training.batching}
  - {when: "in_4_bits | in_8_bits", reason: does not quantise}
  - {when: "!trainer_starts", reason: "starts its own processes through Ray, and needs a launcher of nodes"}
packages: |
  - "verl[vllm]==0.9.1"
  - flash-attn==2.8.3
  {{#fused_kernels}}- liger-kernel==0.8.7{{/fused_kernels}}
program: |
  - [-m, verl.trainer.main_ppo, --config-dir, {{folder}}, --config-name, verl]
partials:
  own_start: |-
    {{#multi_node}}
    if ((NODE_RANK > 0)); then
      exec ray start --address "$MASTER_ADDR:${MASTER_PORT:-6379}" --block
    fi
    ray start --head --port "${MASTER_PORT:-6379}"
    trap 'ray stop' EXIT
    until python -c 'import ray; ray.init("auto"); exit(len(ray.nodes()) < {{nodes}})'; do sleep 5; done
    {{/multi_node}}
    python \
files:
  verl.yaml:
    text: |
      {{>heading}}
      defaults: [ppo_trainer, _self_]
      algorithm:
        adv_estimator: grpo
      data:
        train_files: {{>data_name}}
        val_files: {{>data_name}}
        train_batch_size: {{step_prompts}}
        max_prompt_length: {{prompt_len}}
        max_response_length: {{completion_len}}
        filter_overlong_prompts: true
      {{#own_reward}}
      reward:
        custom_reward_function: {path: {{reward_file}}, name: {{reward_name}} }
      {{/own_reward}}
      actor_rollout_ref:
        model:
          path: {{>model_name}}
          enable_gradient_checkpointing: {{bool.recompute.full}}
          enable_activation_offload: {{bool.offload_activations}}
          use_remove_padding: {{bool.removes_padding}}
          use_liger: {{bool.fused_kernels}}
          use_fused_kernels: {{bool.fused_loss}}
          {{#has_adapters}}
          lora_rank: {{lora_rank}}
          lora_alpha: {{lora_alpha}}
          target_modules: {{#all_linear}}all-linear{{/all_linear}}{{^all_linear}}[{{lora_module_list}}]{{/all_linear}}
          {{/has_adapters}}
        actor:
          strategy: fsdp{{#fsdp_version.2}}2{{/fsdp_version.2}}
          ppo_mini_batch_size: {{step_prompts}}
          ppo_micro_batch_size_per_gpu: {{micro_batch}}
          use_kl_loss: {{bool.reference.model}}
          ulysses_sequence_parallel_size: {{cp}}
          fsdp_config:
            dtype: {{compute_dtype}}
            {{#narrow_base}}model_dtype: {{compute_dtype}}{{/narrow_base}}
            {{#strategy.hsdp}}fsdp_size: {{shard_group}}{{/strategy.hsdp}}
            reshard_after_forward: {{bool.reshard_after_forward}}
            offload_policy: {{bool.offload.all}}
            param_offload: {{bool.offloads_for_rollout}}
            optimizer_offload: {{bool.offloads_for_rollout}}
        ref:
          log_prob_micro_batch_size_per_gpu: {{micro_batch}}
        rollout:
          name: vllm
          n: {{generations}}
          dtype: {{compute_dtype}}
          gpu_memory_utilization: {{engine_share}}
          tensor_model_parallel_size: {{engine_tp}}
          free_cache_engine: {{bool.engine_sleeps}}
          log_prob_micro_batch_size_per_gpu: {{micro_batch}}
          {{#has_adapters}}load_format: safetensors{{/has_adapters}}
      trainer:
        nnodes: {{nodes}}
        n_gpus_per_node: {{gpus_per_node}}
        {{#by_steps}}total_training_steps: {{steps}}{{/by_steps}}
        {{#by_epochs}}total_epochs: {{whole_epochs}}{{/by_epochs}}
        default_local_dir: outputs/{{slug}}
        save_freq: {{save_steps}}
        max_actor_ckpt_to_keep: 2
        resume_mode: auto
        val_before_train: false
        logger: [console]
notes:
  - text: >-
      verl reads Parquet or JSON lines with the columns prompt (as messages), data_source and reward_model. It saves shards,
      which `python -m verl.model_merger merge` makes a model.
  - {when: "!own_reward", text: "Without --reward, verl scores only the data sets that it knows by their data_source."}
