kind: trainer
written_for: NeMo AutoModel 0.7.0
checked: parsed
frameworks: [automodel]
usual_for: automodel
uses: checkpoint
honours: [training.fused_loss]
values:
  optimizer_class: {of: optimizer, adamw: torch.optim.AdamW, sgd: torch.optim.SGD, sgd-momentum: torch.optim.SGD,
                    adafactor: torch.optim.Adafactor, adamw-8bit: torchao.optim.AdamW8bit}
  attn_implementation: {of: attention, eager: eager, else: sdpa}
  pp_schedule: {of: schedule, interleaved: interleaved1f1b, gpipe: gpipe, else: 1f1b}
conditions:
  autocasts: "!fsdp mixed"
  has_replicas: dp_replicate>1
refuses:
  - {when: cpu, reason: needs GPUs}
  - {when: "!optimizer_class", reason: has no such optimizer}
cannot:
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
        pretrained_model_name_or_path: {{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}YOUR_MODEL{{/pretrained}}
        torch_dtype: {{weights_dtype}}
        attn_implementation: {{attn_implementation}}
        use_liger_kernel: {{bool.fused_kernels}}
        {{#fused_loss}}output_hidden_states: true{{/fused_loss}}
      {{^method.full}}
      peft:
        _target_: nemo_automodel.components._peft.lora.PeftConfig
        dim: {{lora_rank}}
        alpha: {{lora_alpha}}
        match_all_linear: {{bool.all_linear}}
        {{^all_linear}}
        target_modules:
          {{#lora_modules}}
          - "*.{{name}}"
          {{/lora_modules}}
        {{/all_linear}}
      {{/method.full}}
      {{#method.qlora}}
      quantization:
        load_in_4bit: true
        bnb_4bit_compute_dtype: {{compute_dtype}}
        bnb_4bit_quant_storage: {{compute_dtype}}
        bnb_4bit_quant_type: nf4
        bnb_4bit_use_double_quant: true
      {{/method.qlora}}
      {{#precision.fp8}}fp8: {enabled: true, recipe_name: tensorwise}{{/precision.fp8}}
      step_scheduler:
        global_batch_size: {{global_batch}}
        local_batch_size: {{#has_pp}}{{rank_batch}}{{/has_pp}}{{^has_pp}}{{micro_batch}}{{/has_pp}}
        {{#by_steps}}max_steps: {{steps}}{{/by_steps}}
        {{#by_epochs}}num_epochs: {{whole_epochs}}{{/by_epochs}}
        ckpt_every_steps: {{save_steps}}
      dist_env:
        backend: nccl
      distributed:
        strategy: {{#fsdp}}fsdp2{{/fsdp}}{{^fsdp}}ddp{{/fsdp}}
        activation_checkpointing: {{bool.recompute.full}}
        {{#autocasts}}autocast_dtype: {{compute_dtype}}{{/autocasts}}
        {{#fsdp}}
        dp_size: {{dp}}
        {{#has_replicas}}dp_replicate_size: {{dp_replicate}}{{/has_replicas}}
        tp_size: {{tp}}
        pp_size: {{pp}}
        cp_size: {{cp}}
        ep_size: {{ep}}
        sequence_parallel: {{bool.sequence_parallel}}
        defer_fsdp_grad_sync: false  # deferring holds whole gradients until the last micro-batch
        mp_policy:
          param_dtype: {{compute_dtype}}
          reduce_dtype: {{reduce_dtype}}
          output_dtype: {{compute_dtype}}
        {{#offload.all}}offload_policy: {pin_memory: true}{{/offload.all}}
        {{#has_pp}}
        pipeline:
          pp_schedule: {{pp_schedule}}
          pp_microbatch_size: {{micro_batch}}
          {{#has_virtual_stages}}layers_per_stage: {{chunk_layers}}{{/has_virtual_stages}}
        {{/has_pp}}
        {{/fsdp}}
      loss_fn:
        {{#fused_loss}}_target_: nemo_automodel.components.loss.linear_ce.FusedLinearCrossEntropy{{/fused_loss}}
        {{^fused_loss}}_target_: nemo_automodel.components.loss.masked_ce.MaskedCrossEntropy{{/fused_loss}}
      dataset:
        _target_: nemo_automodel.components.datasets.llm.column_mapped_text_instruction_dataset.ColumnMappedTextInstructionDataset
        path_or_dataset_id: {{#data}}{{data}}{{/data}}{{^data}}YOUR_DATASET{{/data}}
        column_mapping:
          question: {{#prompt_column}}{{prompt_column}}{{/prompt_column}}{{^prompt_column}}prompt{{/prompt_column}}
          answer: {{#answer_column}}{{answer_column}}{{/answer_column}}{{^answer_column}}completion{{/answer_column}}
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
        {{#optimizer.sgd-momentum}}momentum: 0.9{{/optimizer.sgd-momentum}}
      checkpoint:
        enabled: true
        checkpoint_dir: outputs/{{slug}}
        save_consolidated: true
notes:
  - text: The learning rate and the data set's columns in {{path.automodel.yaml}} are only a start.
