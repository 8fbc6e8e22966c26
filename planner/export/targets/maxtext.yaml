kind: trainer
written_for: MaxText 0.2.7
checked: parsed
frameworks: [maxtext]
usual_for: maxtext
honours: [training.fused_loss, layout.offload_activations]
prefers: {layout.sequence_parallel: true}
values:
  maxtext_name:
    {of: preset, llama-3.1-8b: llama3.1-8b, llama-3.1-70b: llama3.1-70b, llama-3.1-405b: llama3.1-405b, llama-4-scout: llama4-17b-16e,
     qwen3-0.6b: qwen3-0.6b, qwen3-8b: qwen3-8b, qwen3-30b-a3b: qwen3-30b-a3b, qwen3-next-80b-a3b: qwen3-next-80b-a3b,
     qwen3.5-35b-a3b: qwen3.5-35b-a3b, deepseek-v3: deepseek3-671b, deepseek-v3.2: deepseek3.2-671b, kimi-k2: kimi-k2-1t,
     gpt-oss-20b: gpt-oss-20b, gpt-oss-120b: gpt-oss-120b, gemma-3-27b: gemma3-27b, gemma-4-31b: gemma4-31b, olmo-3-7b: olmo3-7b}
  remat_policy: {of: recompute, selective: minimal, else: full}
  # Its context and expert axes shard the other weights too, so they come out of the FSDP axis.
  slice_chips: gpus / slices
  sharded_chips: shard_ranks * tp
  dcn_fsdp: sharded_chips / slice_chips
  cp_and_ep: cp * ep
  other_shards: cp_and_ep * dcn_fsdp
  sharded_devices: shard_ranks * devices_per_chip
  ici_fsdp: sharded_devices / other_shards
  odd_experts: shard_ranks % other_shards
  odd_devices: micro_batch % devices_per_chip
  odd_slices: dp % slices
conditions:
  # These three never hold: it is not written for GPUs, JAX finds the other hosts by itself, and there is no NCCL.
  needs_gpus: nodes=0
  needs_node_rank: nodes=0
  nccl_between_nodes: nodes=0
  is_llama: plain_decoder norm=rmsnorm mlp=swiglu rope_theta>0 !experts>0 !qk_norm !qkv_bias !bias !window>0
  offloads_inputs: offload_activations recompute=full
  keeps_inputs: "!offloads_inputs"
cannot:
  - {when: recompute=none, reason: "is given a remat policy, since no measured run shows what JAX saves without one"}
  - {when: "!optimizer=adamw,sgd,muon", reason: "has only AdamW, SGD and Muon"}
  - {when: odd_devices>0, reason: needs a micro-batch that the devices of a chip can share}
  - {when: odd_experts>0, reason: needs cp and ep to divide a slice's shards}
  - {when: odd_slices>0, reason: is given only data parallelism between slices}
refuses:
  - {when: "!own_software=maxtext", reason: is given files for TPUs only}
  - {when: "!launcher=by-hand", reason: is started on each host of the slices, and takes no launcher}
  - {when: "!maxtext_name !is_llama", reason: "has no model of this name, and takes only Llama's layers by their shape"}
  - {when: precision=fp8, reason: is given no fp8 recipe}
packages: |
  - "maxtext[tpu]==0.2.7"
program: |
  - [-m, maxtext.trainers.pre_train.train, {{path.maxtext.yml}}]
partials:
  own_start: |-
    exec python3 \
files:
  maxtext.yml:
    text: |
      {{>heading}}
      base_config: base.yml
      run_name: {{slug}}
      {{#maxtext_name}}model_name: {{maxtext_name}}{{/maxtext_name}}
      {{^maxtext_name}}
      decoder_block: llama2
      base_num_decoder_layers: {{layers}}
      base_emb_dim: {{hidden}}
      base_num_query_heads: {{heads}}
      base_num_kv_heads: {{kv_heads}}
      head_dim: {{head_dim}}
      base_mlp_dim: {{ffn}}
      vocab_size: {{vocab}}
      logits_via_embedding: {{bool.tied}}
      normalization_layer_epsilon: {{norm_epsilon}}
      rope_max_timescale: {{rope_theta}}
      {{/maxtext_name}}
      max_target_length: {{seq_len}}
      per_device_batch_size: {{per_device_batch}}
      gradient_accumulation_steps: {{accumulation}}
      {{#has_steps}}steps: {{steps}}{{/has_steps}}
      opt_type: {{optimizer}}
      dtype: {{compute_dtype}}
      weight_dtype: {{#mixed}}float32{{/mixed}}{{^mixed}}{{compute_dtype}}{{/mixed}}
      attention: {{#attention.eager}}dot_product{{/attention.eager}}{{^attention.eager}}flash{{/attention.eager}}
      {{#keeps_inputs}}remat_policy: {{remat_policy}}{{/keeps_inputs}}
      {{#offloads_inputs}}
      remat_policy: custom
      decoder_layer_input: offload
      {{/offloads_inputs}}
      {{#fused_loss}}num_vocab_tiling: 8{{/fused_loss}}
      ici_data_parallelism: -1
      ici_fsdp_parallelism: {{#fsdp}}{{ici_fsdp}}{{/fsdp}}{{^fsdp}}1{{/fsdp}}
      ici_tensor_parallelism: {{tp}}
      ici_context_parallelism: {{cp}}
      ici_expert_parallelism: {{ep}}
      dcn_data_parallelism: -1
      dcn_fsdp_parallelism: {{#fsdp}}{{dcn_fsdp}}{{/fsdp}}{{^fsdp}}1{{/fsdp}}
      allow_split_physical_axes: true
      {{^data}}dataset_type: synthetic{{/data}}
      {{#data}}
      dataset_type: hf
      {{#data_loader}}
      hf_path: {{data_loader}}
      hf_train_files: {{data}}
      {{/data_loader}}
      {{^data_loader}}hf_path: {{data}}{{/data_loader}}
      {{#data_form.text}}train_data_columns: [{{text_column}}]{{/data_form.text}}
      tokenizer_type: huggingface
      tokenizer_path: {{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}YOUR_TOKENIZER{{/pretrained}}
      {{/data}}
      checkpoint_period: {{save_steps}}
      async_checkpointing: {{bool.async_checkpoints}}
notes:
  - text: Give it a bucket that every host can write to, as base_output_directory=gs://BUCKET after the command.
  - {when: nodes>1, text: "Run the command on all {{nodes}} hosts at once, as `gcloud compute tpus tpu-vm ssh --worker=all` and xpk do."}
  - text: It starts from random weights. load_parameters_path takes a checkpoint that has been converted to MaxText's format.
  - {when: "!data", text: It trains on synthetic data until --data names a data set.}
  - text: MaxText's train_compile gives the compiler's own figure for memory, on a CPU. Check the fit with it before renting.
