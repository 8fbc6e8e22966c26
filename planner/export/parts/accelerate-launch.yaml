# accelerate's config or, where another launcher starts the processes, the variables that it would set.
uses: [zero, trainer-arguments, pytorch-collectives]
runs:
  - precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp16, bf16]
  # On CPUs accelerate ignores FSDP and replicates the model.
  - {when: cpu, strategies: [ddp, zero1, zero2, zero3], with: []}
spells:
  mixed_precision: {of: precision, bf16-mixed: bf16, fp16-mixed: fp16, else: "no"}
env: |
  {{#cpu !zero_stage}}ACCELERATE_USE_CPU: true{{/}}
  {{^zero_stage}}ACCELERATE_GRADIENT_ACCUMULATION_STEPS: {{accumulation}}{{/}}
  {{^trainer_starts}}
  ACCELERATE_MIXED_PRECISION: "{{mixed_precision}}"
  {{#zero_stage}}
  ACCELERATE_USE_DEEPSPEED: true
  ACCELERATE_DEEPSPEED_CONFIG_FILE: {{path.deepspeed.json}}
  ACCELERATE_DEEPSPEED_ZERO3_INIT: {{?strategy=zero3}}
  {{/}}
  {{#fsdp}}
  ACCELERATE_USE_FSDP: true
  FSDP_VERSION: 2
  FSDP_AUTO_WRAP_POLICY: TRANSFORMER_BASED_WRAP
  FSDP_RESHARD_AFTER_FORWARD: true
  FSDP_ACTIVATION_CHECKPOINTING: {{?recompute=full}}
  FSDP_OFFLOAD_PARAMS: {{?offload=all}}
  FSDP_CPU_RAM_EFFICIENT_LOADING: true
  FSDP_STATE_DICT_TYPE: SHARDED_STATE_DICT
  {{/}}
  {{^!strategy=hsdp !cp>1}}
  ACCELERATE_USE_PARALLELISM_CONFIG: true
  PARALLELISM_CONFIG_DP_REPLICATE_SIZE: {{dp_replicate}}
  PARALLELISM_CONFIG_DP_SHARD_SIZE: {{dp_shard}}
  {{#fsdp}}PARALLELISM_CONFIG_CP_SIZE: {{cp}}{{/}}
  {{#fsdp cp>1}}PARALLELISM_CONFIG_CP_COMM_STRATEGY: alltoall{{/}}
  {{^fsdp}}PARALLELISM_CONFIG_SP_SIZE: {{cp}}{{/}}
  {{^fsdp}}PARALLELISM_CONFIG_SP_SEQ_LENGTH_IS_VARIABLE: true{{/}}
  {{^fsdp}}PARALLELISM_CONFIG_SP_ATTN_IMPLEMENTATION: {{attn_implementation}}{{/}}
  {{/}}
  {{/}}
partials:
  own_start: |
    exec accelerate launch --config_file {{path.accelerate.yaml}} \
      {{#nodes>1}}--machine_rank "$NODE_RANK" --main_process_ip "$MASTER_ADDR" \{{/}}
      --main_process_port "${MASTER_PORT:-29500}" \
files:
  accelerate.yaml:
    when: trainer_starts
    text: |
      # Written by meshplan for accelerate 1.16.0.
      compute_environment: LOCAL_MACHINE
      {{#strategy=ddp}}distributed_type: {{#gpus>1}}MULTI_GPU{{/}}{{^gpus>1}}"NO"{{/}}{{/}}
      {{#fsdp}}distributed_type: FSDP{{/}}
      {{#zero_stage}}distributed_type: DEEPSPEED{{/}}
      {{^zero_stage}}mixed_precision: "{{mixed_precision}}"{{/}}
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
        fsdp_reshard_after_forward: true
        fsdp_activation_checkpointing: {{?recompute=full}}
        fsdp_offload_params: {{?offload=all}}
        fsdp_cpu_ram_efficient_loading: true
        fsdp_state_dict_type: SHARDED_STATE_DICT
      {{/}}
      {{#zero_stage}}
      deepspeed_config:
        deepspeed_config_file: {{path.deepspeed.json}}
        deepspeed_multinode_launcher: standard
        zero3_init_flag: {{?strategy=zero3}}
      {{/}}
      {{^!strategy=hsdp !cp>1}}
      parallelism_config:
        parallelism_config_dp_replicate_size: {{dp_replicate}}
        parallelism_config_dp_shard_size: {{dp_shard}}
        {{#fsdp}}parallelism_config_cp_size: {{cp}}{{/}}
        {{#fsdp cp>1}}parallelism_config_cp_comm_strategy: alltoall{{/}}
        {{^fsdp}}parallelism_config_sp_size: {{cp}}{{/}}
        {{^fsdp}}parallelism_config_sp_seq_length_is_variable: true{{/}}
        {{^fsdp}}parallelism_config_sp_attn_implementation: {{attn_implementation}}{{/}}
      {{/}}
  deepspeed.json:
    when: zero_stage
    text: "{{>zero_config}}"
