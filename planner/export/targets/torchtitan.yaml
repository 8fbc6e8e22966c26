kind: trainer
written_for: torchtitan 0.2.2
checked: parsed
frameworks: [torchtitan]
usual_for: torchtitan
honours: [training.fused_loss, training.fused_kernels]
prefers: {layout.sequence_parallel: true}
values:
  slots: layers + 2  # the embedding and the head count as layers
  chunk_slots: slots / chunks
  # Its own models, as name/flavor.
  titan_name:
    {of: preset, llama-3.1-8b: llama3, llama-3.1-70b: llama3, llama-3.1-405b: llama3, llama-4-scout: llama4,
     qwen3-0.6b: qwen3, qwen3-8b: qwen3, qwen3-30b-a3b: qwen3, deepseek-v2-lite: deepseek_v3, deepseek-v3: deepseek_v3,
     gpt-oss-20b: gpt_oss, gpt-oss-120b: gpt_oss, else: YOUR_MODEL}
  titan_flavor:
    {of: preset, llama-3.1-8b: 8B, llama-3.1-70b: 70B, llama-3.1-405b: 405B, llama-4-scout: 17bx16e, qwen3-0.6b: 0.6B,
     qwen3-8b: 8B, qwen3-30b-a3b: 30B-A3B, deepseek-v2-lite: 16B, deepseek-v3: 671B, gpt-oss-20b: 20b, gpt-oss-120b: 120b,
     else: YOUR_FLAVOR}
  titan_schedule: {of: schedule, gpipe: GPipe, interleaved: Interleaved1F1B, else: 1F1B}
refuses:
  - {when: cpu, reason: needs GPUs}
  - {when: "!causal_lm", reason: trains causal language models only}
  - {when: "!optimizer=adamw", reason: has only AdamW}
  - {when: tp>1 !sequence_parallel, reason: always uses sequence parallelism with tp}
  - {when: shards_cut_context, reason: needs cp to divide the shard group}
  - {when: "!fills_pipeline schedule=1f1b", reason: needs at least as many micro-batches as stages}
packages: |
  - torchtitan==0.2.2
  - torch
program: |
  - [-m, torchtitan.train, --job.config_file, {{path.torchtitan.toml}}]
files:
  torchtitan.toml:
    text: |
      {{>heading}}

      [job]
      dump_folder = "outputs/{{slug}}"

      [model]
      name = "{{titan_name}}"
      flavor = "{{titan_flavor}}"
      hf_assets_path = "assets/hf/{{slug}}"
      converters = [{{#precision.fp8}}"quantize.linear.float8"{{/precision.fp8}}{{#precision.mxfp8}}"quantize.linear.mx"{{/precision.mxfp8}}]

      [optimizer]
      name = "AdamW"
      implementation = "fused"

      [training]
      dataset = {{#data}}{{data}}{{/data}}{{^data}}"c4"{{/data}}
      local_batch_size = {{#has_pp}}{{rank_batch}}{{/has_pp}}{{^has_pp}}{{micro_batch}}{{/has_pp}}
      global_batch_size = {{global_batch}}
      seq_len = {{seq_len}}
      {{#has_steps}}steps = {{steps}}{{/has_steps}}
      dtype = "{{weights_dtype}}"
      mixed_precision_param = "{{compute_dtype}}"
      mixed_precision_reduce = "float32"
      enable_cpu_offload = {{bool.offload.all}}

      [parallelism]
      data_parallel_replicate_degree = {{dp_replicate}}
      data_parallel_shard_degree = {{dp_shard}}
      fsdp_reshard_after_forward = "{{#strategy.zero2}}never{{/strategy.zero2}}{{^strategy.zero2}}default{{/strategy.zero2}}"
      tensor_parallel_degree = {{tp}}
      context_parallel_degree = {{cp}}
      {{#has_cp}}context_parallel_rotate_method = "alltoall"{{/has_cp}}
      expert_parallel_degree = {{ep}}
      expert_tensor_parallel_degree = {{expert_tp}}
      pipeline_parallel_degree = {{pp}}
      {{#has_pp}}
      pipeline_parallel_schedule = "{{titan_schedule}}"
      pipeline_parallel_microbatch_size = {{micro_batch}}
      pipeline_parallel_first_stage_less_layers = {{#layers_divide}}0{{/layers_divide}}{{^layers_divide}}1{{/layers_divide}}
      pipeline_parallel_last_stage_less_layers = {{#layers_divide}}0{{/layers_divide}}{{^layers_divide}}1{{/layers_divide}}
      {{#has_virtual_stages}}pipeline_parallel_layers_per_stage = {{#layers_divide}}{{chunk_layers}}{{/layers_divide}}{{^layers_divide}}{{chunk_slots}}{{/layers_divide}}{{/has_virtual_stages}}
      {{/has_pp}}

      [activation_checkpoint]
      mode = "{{recompute}}"
      selective_ac_option = "op"

      [compile]
      enable = {{bool.any_fusion}}
      components = [{{#fused_kernels}}"model", {{/fused_kernels}}{{#fused_loss}}"loss"{{/fused_loss}}]
notes:
  - when: titan_name=YOUR_MODEL
    text: torchtitan does not know this model by name. Register it there, and replace YOUR_MODEL and YOUR_FLAVOR.
  - text: Put the model's tokenizer in assets/hf/{{slug}}.
  - when: "!reduce_dtype=float32 !strategy=ddp"
    text: torchtitan always reduces gradients in fp32, so the run will differ from the forecast.
