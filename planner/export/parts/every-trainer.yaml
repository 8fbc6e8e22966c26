# The plan as variables, for scripts that set themselves up, and for `meshplan import`.
packages: |
  {{^!method=qlora !optimizer=adamw-8bit,lion}}- bitsandbytes{{/}}
env: |
  {{#preset}}MESHPLAN_MODEL: {{preset}}{{/}}
  {{#!preset pretrained}}MESHPLAN_MODEL: {{pretrained}}{{/}}
  {{#node !cpu}}MESHPLAN_NODE: {{node}}{{/}}
  MESHPLAN_STRATEGY: {{strategy}}
  MESHPLAN_GLOBAL_BATCH: {{global_batch}}
  MESHPLAN_MICRO_BATCH: {{micro_batch}}
  MESHPLAN_ACCUMULATION: {{accumulation}}
  MESHPLAN_SEQ_LEN: {{seq_len}}
  MESHPLAN_PRECISION: {{precision}}
  MESHPLAN_OPTIMIZER: {{optimizer}}
  MESHPLAN_METHOD: {{method}}
  MESHPLAN_RECOMPUTE: {{recompute}}
  MESHPLAN_OFFLOAD: {{offload}}
  MESHPLAN_ATTENTION: {{attention}}
  MESHPLAN_FUSED_KERNELS: {{?fused_kernels}}
  MESHPLAN_FUSED_LOSS: {{?fused_loss}}
  MESHPLAN_FRAMEWORK: {{framework}}
  {{#steps}}MESHPLAN_STEPS: {{steps}}{{/}}
  {{#!method=full}}MESHPLAN_LORA_RANK: {{lora_rank}}{{/}}
  {{#!method=full !all_linear}}MESHPLAN_LORA_TARGETS: "{{lora_targets}}"{{/}}
  {{#shard_group}}MESHPLAN_SHARD_GROUP: {{shard_group}}{{/}}
  {{#tp>1}}MESHPLAN_TP: {{tp}}{{/}}
  {{#tp>1}}MESHPLAN_SEQUENCE_PARALLEL: {{?sequence_parallel}}{{/}}
  {{#pp>1}}MESHPLAN_PP: {{pp}}{{/}}
  {{#pp>1}}MESHPLAN_SCHEDULE: {{schedule}}{{/}}
  {{#pp>1}}MESHPLAN_VIRTUAL_STAGES: {{virtual_stages}}{{/}}
  {{#cp>1}}MESHPLAN_CP: {{cp}}{{/}}
  {{#cp>1}}MESHPLAN_CP_KIND: {{cp_kind}}{{/}}
  {{#ep>1}}MESHPLAN_EP: {{ep}}{{/}}
  {{#expert_tp>1}}MESHPLAN_EXPERT_TP: {{expert_tp}}{{/}}
  {{#!tables=replicated}}MESHPLAN_TABLES: {{tables}}{{/}}
  {{#nodes>1 !cpu}}
  {{#network=infiniband,roce}}NCCL_IB_DISABLE: 0{{/}}
  {{#network=ethernet}}NCCL_IB_DISABLE: 1{{/}}
  {{#network=ethernet network_gbps>99}}NCCL_SOCKET_NTHREADS: 4{{/}}
  {{#network=efa}}FI_EFA_USE_HUGE_PAGE: 0{{/}}
  {{/}}
partials:
  heading: |
    # Written by meshplan for {{trainer_version}}.
    # {{layout}}: {{global_batch}} samples a step on {{gpus}} {{#cpu}}CPU processes{{/}}{{^cpu}}GPUs{{/}}.
notes:
  - when: own_script !takes_script
    text: "{{trainer}} has its own program, so {{script}} is not used."
  - when: nodes>1 !cpu network=efa
    text: The forecast needs EFA in use, through aws-ofi-nccl 1.7 or later. NCCL_DEBUG=INFO shows which network NCCL took.
  - when: nodes>1 !cpu network=infiniband,roce
    text: >-
      The forecast needs RDMA in use. NCCL_IB_HCA, NCCL_SOCKET_IFNAME{{#network=roce}}, NCCL_IB_GID_INDEX{{/}} depend on
      the site, and are not set.
  - when: nodes>1 !cpu network=tcpx,tcpxo
    text: The forecast needs Google's NCCL plugin for {{network}}, with the variables that its installer gives.
