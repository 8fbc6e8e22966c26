kind: trainer
written_for: LLaMA-Factory 0.9.5
checked: run
frameworks: [llamafactory]
usual_for: llamafactory
honours: [training.task, training.batching, training.lora.dropout, training.lora.modules_to_save, training.base_dtype]
uses: [accelerate-launch, checkpoint, resuming]
values:
  factory_attention: {of: attention, eager: disabled, flash3: fa3, else: fa2}
conditions:
  starts_program: ""
  # Its `sft` needs a prompt and an answer.
  is_text: plain data_form=text | task=pretrain data_form=unknown
  is_sft: plain !is_text
  has_turns: data_form=chat,sharegpt | is_sft data_form=unknown
  packs: batching=packed | fills_by_packing
  packs_apart: batching=packed is_sft
  full_bf16: precision=bf16 method=full
  keeps_activations: "!model_checkpoints"
  names_kernel: beyond_sdpa | attention=eager
  unknown_pairs: has_pairs data_form=unknown
cannot:
  - {when: cp>1, reason: has no context parallelism}
  - {when: has_pairs fused_loss, reason: takes whole logits of pairs}
refuses:
  - {when: "task=distill,grpo", reason: has no such training.task}
  - {when: reference=precomputed, reason: does not precompute a reference}
  - {when: "batching=max-length,padding-free | has_pairs batching=packed", reason: has no such training.batching for this task}
  - {when: "wide_base | method=full !base_dtype=bf16", reason: holds frozen weights in 16 bits or fewer}
  - {when: precision=fp16, reason: keeps fp32 weights under fp16}
packages: |
  - llamafactory==0.9.5
  - transformers==5.6.0
  - accelerate==1.11.0
  - peft==0.18.1
  - trl==0.24.0
  {{#any_fusion}}- liger-kernel==0.8.7{{/any_fusion}}
program: |
  - [{{path.start.py}}, -m, llamafactory.launcher, {{path.llamafactory.yaml}}]
files:
  llamafactory.yaml:
    text: |
      {{>heading}}
      model_name_or_path: {{>model_name}}
      stage: {{#is_text}}pt{{/is_text}}{{#is_sft}}sft{{/is_sft}}{{#task.dpo}}dpo{{/task.dpo}}{{#task.reward}}rm{{/task.reward}}
      {{#task.dpo}}pref_loss: {{#reference.none}}simpo{{/reference.none}}{{^reference.none}}sigmoid{{/reference.none}}{{/task.dpo}}
      do_train: true
      overwrite_output_dir: true  # start.py finds the checkpoint
      dataset: data
      dataset_dir: {{folder}}
      finetuning_type: {{#has_adapters}}lora{{/has_adapters}}{{^has_adapters}}full{{/has_adapters}}
      {{#has_adapters}}
      lora_rank: {{lora_rank}}
      lora_alpha: {{lora_alpha}}
      lora_dropout: {{lora_dropout}}
      lora_target: {{#all_linear}}all{{/all_linear}}{{^all_linear}}{{lora_module_list}}{{/all_linear}}
      {{#saves_modules}}additional_target: {{saved_module_list}}{{/saves_modules}}
      {{/has_adapters}}
      {{#in_4_bits}}quantization_bit: 4{{/in_4_bits}}
      {{#in_8_bits}}quantization_bit: 8{{/in_8_bits}}
      flash_attn: {{#names_kernel}}{{factory_attention}}{{/names_kernel}}{{^names_kernel}}sdpa{{/names_kernel}}
      {{#full_bf16}}pure_bf16: true{{/full_bf16}}
      disable_gradient_checkpointing: {{bool.keeps_activations}}
      use_reentrant_gc: false

      cutoff_len: {{seq_len}}
      packing: {{bool.packs}}
      {{#packs_apart}}neat_packing: true{{/packs_apart}}
      {{>training_arguments}}
      {{>liger_arguments}}
      report_to: none
  dataset_info.json:
    text: |
      {
        "data": {
          {{#data_loader}}"file_name": {{data_from_folder}},{{/data_loader}}
          {{^data_loader}}"hf_hub_url": {{#data}}{{data}}{{/data}}{{^data}}"YOUR_DATASET"{{/data}},{{/data_loader}}
          {{#has_turns}}
          "formatting": "sharegpt",
          {{^data_form.sharegpt}}
          "tags": {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"},
          {{/data_form.sharegpt}}
          {{/has_turns}}
          "ranking": {{bool.has_pairs}},
          "columns": {
            {{#is_text}}"prompt": {{#text_column}}{{text_column}}{{/text_column}}{{^text_column}}"text"{{/text_column}},{{/is_text}}
            {{#has_turns}}"messages": {{#text_column}}{{text_column}}{{/text_column}}{{^text_column}}"messages"{{/text_column}},{{/has_turns}}
            {{#prompt_column}}"prompt": {{prompt_column}},{{/prompt_column}}
            {{#input_column}}"query": {{input_column}},{{/input_column}}
            {{#data_form.answers}}"response": {{answer_column}},{{/data_form.answers}}
            {{#chosen_column}}"chosen": {{chosen_column}}, "rejected": {{rejected_column}},{{/chosen_column}}
            {{#unknown_pairs}}"prompt": "prompt", "chosen": "chosen", "rejected": "rejected",{{/unknown_pairs}}
            "history": null
          }
        }
      }
notes:
  - {when: is_sft data_form=unknown, text: "The data set is taken to hold chats under `messages`."}
  - {when: "data_form=chat-pairs,tokens", text: "LLaMA-Factory does not read rows of this form. Describe yours in {{path.dataset_info.json}}."}
