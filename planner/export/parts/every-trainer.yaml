# What every trainer has. All other files may use its values and conditions.
values:
  zero_stage: {of: strategy, zero1: 1, zero2: 2, zero3: 3, else: 0}
  lora_alpha: 2 * lora_rank  # the usual choice; it changes no cost
  rank_batch: accumulation * micro_batch
  chunks: pp * virtual_stages
  chunk_layers: layers / chunks
  odd_layers: layers % chunks
  odd_shards: shard_ranks % cp
conditions:
  needs_node_rank: nodes>1
  needs_gpus: own_software
  zero: strategy=zero1,zero2,zero3
  fsdp: strategy=fsdp,hsdp
  has_shard_group: shard_group>0
  has_device_mesh: strategy=hsdp | cp>1
  has_tp: tp>1
  has_pp: pp>1
  has_cp: cp>1
  has_ep: ep>1
  has_expert_tp: expert_tp>1
  has_virtual_stages: virtual_stages>1
  layers_divide: odd_layers=0
  fills_pipeline: "!pp>accumulation"
  shards_cut_context: odd_shards>0
  model_checkpoints: recompute=full !fsdp  # FSDP recomputes by itself
  recomputes_some: recompute_layers>0
  recomputes_all: recompute=full recompute_layers=0
  has_steps: steps>0
  by_steps: "!by_epochs"
  has_program: "!takes_script"
  plain: task=pretrain,sft
  has_pairs: task=dpo,reward
  # A run of so many tokens trains on that many only if every row is full.
  fills_by_packing: counts_tokens !has_lengths !names_batching plain
  in_4_bits: has_adapters base_dtype=nf4
  in_8_bits: has_adapters base_dtype=int8
  has_time_limit: minutes>0
  has_adapters: "!method=full"
  some_lora_targets: has_adapters !all_linear
  liger_layers: fused_kernels has_kernels
  compiled: fused_kernels !has_kernels
  any_fusion: liger_layers | fused_loss
  needs_bitsandbytes: in_4_bits | in_8_bits | optimizer=adamw-8bit,lion,paged-adamw,paged-adamw-8bit
  saves_modules: has_adapters saved_modules
  syncs_each_batch: fsdp sync_each_batch accumulation>1
  has_hf_trainer: framework=transformers,trl
  only_pretrained: "!preset pretrained"
  on_gpus: "!cpu"
  cpu_without_zero: cpu !zero
  named_gpu_node: node !cpu
  multi_node: nodes>1
  nccl_between_nodes: nodes>1 !cpu
  rdma: network=infiniband,roce
  fast_ethernet: network=ethernet network_gbps>99
refuses:
  - {when: needs_gpus, reason: "is written for GPUs, and of the other parts only TPUs have a target, maxtext"}
honours: [training.allocator]
packages: |
  {{#needs_bitsandbytes}}- bitsandbytes==0.51.0{{/needs_bitsandbytes}}
# The plan as variables, for scripts that set themselves up, and for `meshplan import`.
env: |
  {{#preset}}MESHPLAN_MODEL: {{preset}}{{/preset}}
  {{#only_pretrained}}MESHPLAN_MODEL: {{pretrained}}{{/only_pretrained}}
  {{#named_gpu_node}}MESHPLAN_NODE: {{node}}{{/named_gpu_node}}
  MESHPLAN_STRATEGY: {{strategy}}
  MESHPLAN_GLOBAL_BATCH: {{global_batch}}
  MESHPLAN_MICRO_BATCH: {{micro_batch}}
  MESHPLAN_ACCUMULATION: {{accumulation}}
  MESHPLAN_SEQ_LEN: {{seq_len}}
  MESHPLAN_PRECISION: {{precision}}
  MESHPLAN_OPTIMIZER: {{optimizer}}
  MESHPLAN_METHOD: {{method}}
  MESHPLAN_TASK: {{task}}
  MESHPLAN_RECOMPUTE: {{recompute}}
  MESHPLAN_OFFLOAD: {{offload}}
  MESHPLAN_ATTENTION: {{attention}}
  MESHPLAN_FUSED_KERNELS: {{bool.fused_kernels}}
  MESHPLAN_FUSED_LOSS: {{bool.fused_loss}}
  MESHPLAN_FRAMEWORK: {{framework}}
  {{#has_steps}}MESHPLAN_STEPS: {{steps}}{{/has_steps}}
  {{^method.full}}MESHPLAN_LORA_RANK: {{lora_rank}}{{/method.full}}
  {{#some_lora_targets}}MESHPLAN_LORA_TARGETS: "{{lora_target_list}}"{{/some_lora_targets}}
  {{#has_shard_group}}MESHPLAN_SHARD_GROUP: {{shard_group}}{{/has_shard_group}}
  {{#has_tp}}MESHPLAN_TP: {{tp}}{{/has_tp}}
  MESHPLAN_SEQUENCE_PARALLEL: {{bool.sequence_parallel}}
  {{#has_pp}}MESHPLAN_PP: {{pp}}{{/has_pp}}
  {{#has_pp}}MESHPLAN_SCHEDULE: {{schedule}}{{/has_pp}}
  {{#has_pp}}MESHPLAN_VIRTUAL_STAGES: {{virtual_stages}}{{/has_pp}}
  {{#has_stage_layers}}MESHPLAN_STAGE_LAYERS: "{{stage_layer_list}}"{{/has_stage_layers}}
  {{#has_cp}}MESHPLAN_CP: {{cp}}{{/has_cp}}
  {{#has_cp}}MESHPLAN_CP_KIND: {{cp_kind}}{{/has_cp}}
  {{#has_ep}}MESHPLAN_EP: {{ep}}{{/has_ep}}
  {{#has_expert_tp}}MESHPLAN_EXPERT_TP: {{expert_tp}}{{/has_expert_tp}}
  {{^tables.replicated}}MESHPLAN_TABLES: {{tables}}{{/tables.replicated}}
  {{#allocator.expandable}}PYTORCH_CUDA_ALLOC_CONF: "expandable_segments:True"{{/allocator.expandable}}
  {{#nccl_between_nodes}}
  {{#rdma}}NCCL_IB_DISABLE: 0{{/rdma}}
  {{#network.ethernet}}NCCL_IB_DISABLE: 1{{/network.ethernet}}
  {{#fast_ethernet}}NCCL_SOCKET_NTHREADS: 4{{/fast_ethernet}}
  {{#network.efa}}FI_EFA_USE_HUGE_PAGE: 0{{/network.efa}}
  {{/nccl_between_nodes}}
partials:
  heading: |-
    # Written by meshplan for {{trainer_version}}.
    # {{layout}}: {{global_batch}} samples a step on {{gpus}} {{#cpu}}CPU processes{{/cpu}}{{^cpu}}GPUs{{/cpu}}.
files:
  requirements.txt:
    text: |
      # Written by meshplan for {{trainer_version}}.
      {{#packages}}
      {{name}}
      {{/packages}}
notes:
  - when: own_script !takes_script
    text: "{{trainer}} has its own program, so {{script}} is not used."
  - when: nccl_between_nodes network=efa
    message: note_needs_efa
  - when: nccl_between_nodes rdma
    message: note_needs_rdma
    arguments: ["NCCL_IB_HCA, NCCL_SOCKET_IFNAME{{#network.roce}}, NCCL_IB_GID_INDEX{{/network.roce}}"]
  - when: nccl_between_nodes network=tcpx,tcpxo
    text: The forecast needs Google's NCCL plugin for {{network}}, with the variables that its installer gives.
