# accelerate's config or, where another launcher starts the processes, the variables that it would set.
uses: [zero, trainer-arguments, pytorch-collectives]
honours: [stack.reshard_after_forward]
packages: |
  {{#zero}}- deepspeed==0.20.3{{/zero}}
runs:
  - precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp16, bf16]
  # On CPUs accelerate ignores FSDP and replicates the model.
  - {when: cpu, strategies: [ddp, zero1, zero2, zero3], with: []}
cannot:  # accelerate 1.16: utils/dataclasses.py, parallelism_config.py and big_modeling.py
  - {when: cp>1 cp_kind=ulysses attention=eager, reason: has no Ulysses with eager attention}
  - {when: cp>1 strategy=hsdp dp_shard=1 dp_replicate>1, reason: has no replicas of a shard group that is only a context ring}
  - {when: cp>1 cp_kind=ring any_window>0, reason: has no context ring for a model with a sliding window}
values:
  mixed_precision: {of: precision, bf16-mixed: bf16, fp16-mixed: fp16, else: "no"}
conditions:
  fsdp_with_cp: fsdp cp>1
  multi_gpu: gpus>1
env: |
  {{#cpu_without_zero}}ACCELERATE_USE_CPU: true{{/cpu_without_zero}}
  {{^zero}}ACCELERATE_GRADIENT_ACCUMULATION_STEPS: {{accumulation}}{{/zero}}
  {{^trainer_starts}}
  ACCELERATE_MIXED_PRECISION: "{{mixed_precision}}"
  {{#zero}}
  ACCELERATE_USE_DEEPSPEED: true
  ACCELERATE_DEEPSPEED_CONFIG_FILE: {{path.deepspeed.json}}
  ACCELERATE_DEEPSPEED_ZERO3_INIT: {{bool.strategy.zero3}}
  {{/zero}}
  {{#fsdp}}
  ACCELERATE_USE_FSDP: true
  FSDP_VERSION: 2
  FSDP_AUTO_WRAP_POLICY: TRANSFORMER_BASED_WRAP
  FSDP_RESHARD_AFTER_FORWARD: {{bool.reshard_after_forward}}
  FSDP_ACTIVATION_CHECKPOINTING: {{bool.recompute.full}}
  FSDP_OFFLOAD_PARAMS: {{bool.offload.all}}
  FSDP_CPU_RAM_EFFICIENT_LOADING: true
  FSDP_STATE_DICT_TYPE: SHARDED_STATE_DICT
  {{/fsdp}}
  {{#has_device_mesh}}
  ACCELERATE_USE_PARALLELISM_CONFIG: true
  PARALLELISM_CONFIG_DP_REPLICATE_SIZE: {{dp_replicate}}
  PARALLELISM_CONFIG_DP_SHARD_SIZE: {{dp_shard}}
  {{#fsdp}}PARALLELISM_CONFIG_CP_SIZE: {{cp}}{{/fsdp}}
  {{#fsdp_with_cp}}PARALLELISM_CONFIG_CP_COMM_STRATEGY: alltoall{{/fsdp_with_cp}}
  {{^fsdp}}PARALLELISM_CONFIG_SP_SIZE: {{cp}}{{/fsdp}}
  {{^fsdp}}PARALLELISM_CONFIG_SP_SEQ_LENGTH_IS_VARIABLE: true{{/fsdp}}
  {{^fsdp}}PARALLELISM_CONFIG_SP_ATTN_IMPLEMENTATION: {{#beyond_sdpa}}{{flash_attn}}{{/beyond_sdpa}}{{^beyond_sdpa}}sdpa{{/beyond_sdpa}}{{/fsdp}}
  {{/has_device_mesh}}
  {{/trainer_starts}}
partials:
  own_start: |-
    exec accelerate launch --config_file {{path.accelerate.yaml}} \
      {{#multi_node}}--machine_rank "$NODE_RANK" --main_process_ip "$MASTER_ADDR" \{{/multi_node}}
      --main_process_port "${MASTER_PORT:-29500}" \
files:
  accelerate.yaml:
    when: trainer_starts
    text: |
      # Written by meshplan for accelerate 1.16.0.
      compute_environment: LOCAL_MACHINE
      {{#strategy.ddp}}distributed_type: {{#multi_gpu}}MULTI_GPU{{/multi_gpu}}{{^multi_gpu}}"NO"{{/multi_gpu}}{{/strategy.ddp}}
      {{#fsdp}}distributed_type: FSDP{{/fsdp}}
      {{#zero}}distributed_type: DEEPSPEED{{/zero}}
      {{^zero}}mixed_precision: "{{mixed_precision}}"{{/zero}}
      num_machines: {{nodes}}
      num_processes: {{gpus}}
      machine_rank: 0
      rdzv_backend: static
      same_network: true
      use_cpu: false
      {{#fsdp}}
      fsdp_config:
        fsdp_version: 2
        fsdp_auto_wrap_policy: TRANSFORMER_BASED_WRAP
        fsdp_reshard_after_forward: {{bool.reshard_after_forward}}
        fsdp_activation_checkpointing: {{bool.recompute.full}}
        fsdp_offload_params: {{bool.offload.all}}
        fsdp_cpu_ram_efficient_loading: true
        fsdp_state_dict_type: SHARDED_STATE_DICT
      {{/fsdp}}
      {{#zero}}
      deepspeed_config:
        deepspeed_config_file: {{path.deepspeed.json}}
        deepspeed_multinode_launcher: standard
        zero3_init_flag: {{bool.strategy.zero3}}
      {{/zero}}
      {{#has_device_mesh}}
      parallelism_config:
        parallelism_config_dp_replicate_size: {{dp_replicate}}
        parallelism_config_dp_shard_size: {{dp_shard}}
        {{#fsdp}}parallelism_config_cp_size: {{cp}}{{/fsdp}}
        {{#fsdp_with_cp}}parallelism_config_cp_comm_strategy: alltoall{{/fsdp_with_cp}}
        {{^fsdp}}parallelism_config_sp_size: {{cp}}{{/fsdp}}
        {{^fsdp}}parallelism_config_sp_seq_length_is_variable: true{{/fsdp}}
        {{^fsdp}}parallelism_config_sp_attn_implementation: {{>attn_implementation}}{{/fsdp}}
      {{/has_device_mesh}}
  deepspeed.json:
    when: zero
    text: |
      {{>zero_config}}
