kind: trainer
written_for: NeMo AutoModel 0.7.0
checked: parsed
frameworks: [automodel]
usual_for: automodel
uses: checkpoint
spells:
  optimizer_class: {of: optimizer, adamw: torch.optim.AdamW, sgd: torch.optim.SGD, sgd-momentum: torch.optim.SGD,
                    adafactor: torch.optim.Adafactor, adamw-8bit: torchao.optim.AdamW8bit}
  attn_implementation: {of: attention, eager: eager, else: sdpa}
  pp_schedule: {of: schedule, interleaved: interleaved1f1b, gpipe: gpipe, else: 1f1b}
refuses:
  - {when: cpu, reason: needs GPUs}
  - {when: "!optimizer_class", reason: has no such optimizer}
  - {when: shards_cut_context, reason: needs cp to divide the shard group}
  - {when: "!fills_pipeline", reason: needs at least as many micro-batches as stages}
packages: |
  - nemo-automodel==0.7.0
program: |
  - [-m, nemo_automodel.cli.app, {{path.automodel.yaml}}]
files:
  automodel.yaml:
    text: |
      {{>heading}}
      recipe: TrainFinetuneRecipeForNextTokenPrediction
      model:
        _target_: nemo_automodel.NeMoAutoModelForCausalLM.from_pretrained
        pretrained_model_name_or_path: {{#pretrained}}{{pretrained}}{{/}}{{^pretrained}}YOUR_MODEL{{/}}
        torch_dtype: {{weights_dtype}}
        attn_implementation: {{attn_implementation}}
        use_liger_kernel: {{?fused_kernels}}
        {{#fused_loss}}output_hidden_states: true{{/}}
      {{^method=full}}
      peft:
        _target_: nemo_automodel.components._peft.lora.PeftConfig
        dim: {{lora_rank}}
        alpha: {{lora_alpha}}
        match_all_linear: {{?all_linear}}
        {{^all_linear}}
        target_modules:
          {{#lora_modules}}- "*.{{name}}"{{/}}
        {{/}}
      {{/}}
      {{#method=qlora}}
      quantization:
        load_in_4bit: true
        bnb_4bit_compute_dtype: {{compute_dtype}}
        bnb_4bit_quant_storage: {{compute_dtype}}
        bnb_4bit_quant_type: nf4
        bnb_4bit_use_double_quant: true
      {{/}}
      {{#precision=fp8}}fp8: {enabled: true, recipe_name: tensorwise}{{/}}
      step_scheduler:
        global_batch_size: {{global_batch}}
        local_batch_size: {{#pp>1}}{{rank_batch}}{{/}}{{^pp>1}}{{micro_batch}}{{/}}
        {{#steps}}max_steps: {{steps}}{{/}}
        {{^steps}}num_epochs: 1{{/}}
      dist_env:
        backend: nccl
      distributed:
        strategy: {{#fsdp}}fsdp2{{/}}{{^fsdp}}ddp{{/}}
        activation_checkpointing: {{?recompute=full}}
        {{#!fsdp mixed}}autocast_dtype: {{compute_dtype}}{{/}}
        {{#fsdp}}
        dp_size: {{dp}}
        {{#dp_replicate>1}}dp_replicate_size: {{dp_replicate}}{{/}}
        tp_size: {{tp}}
        pp_size: {{pp}}
        cp_size: {{cp}}
        ep_size: {{ep}}
        sequence_parallel: {{?sequence_parallel}}
        defer_fsdp_grad_sync: false  # deferring holds whole gradients until the last micro-batch
        mp_policy:
          param_dtype: {{compute_dtype}}
          reduce_dtype: {{reduce_dtype}}
          output_dtype: {{compute_dtype}}
        {{#offload=all}}offload_policy: {pin_memory: true}{{/}}
        {{#pp>1}}
        pipeline:
          pp_schedule: {{pp_schedule}}
          pp_microbatch_size: {{micro_batch}}
          {{#virtual_stages>1}}layers_per_stage: {{chunk_layers}}{{/}}
        {{/}}
        {{/}}
      loss_fn:
        {{#fused_loss}}_target_: nemo_automodel.components.loss.linear_ce.FusedLinearCrossEntropy{{/}}
        {{^fused_loss}}_target_: nemo_automodel.components.loss.masked_ce.MaskedCrossEntropy{{/}}
      dataset:
        _target_: nemo_automodel.components.datasets.llm.column_mapped_text_instruction_dataset.ColumnMappedTextInstructionDataset
        path_or_dataset_id: {{#data}}{{data}}{{/}}{{^data}}YOUR_DATASET{{/}}
        column_mapping: {question: prompt, answer: completion}
        seq_length: {{seq_len}}
        padding: max_length
        truncation: true
      dataloader:
        _target_: torchdata.stateful_dataloader.StatefulDataLoader
        collate_fn: nemo_automodel.components.datasets.utils.default_collater
        shuffle: true
      optimizer:
        _target_: {{optimizer_class}}
        lr: 0.00002
        {{#optimizer=sgd-momentum}}momentum: 0.9{{/}}
      checkpoint:
        enabled: true
        checkpoint_dir: outputs/{{slug}}
notes:
  - text: The learning rate and the data set's columns in {{path.automodel.yaml}} are only a start.
