kind: trainer
written_for: torchtitan 0.4.0
checked: parsed
frameworks: [torchtitan]
usual_for: torchtitan
honours: [training.fused_loss, training.fused_kernels, layout.stage_layers]
prefers: {layout.sequence_parallel: true}
values:
  slots: layers + 2  # the embedding and the head count as layers
  chunk_slots: slots / chunks
  # Its own models, as name/flavor.
  titan_name:
    {of: preset, llama-3.2-1b: llama3, llama-3.1-8b: llama3, llama-3.1-70b: llama3, llama-3.1-405b: llama3, llama-4-scout: llama4,
     qwen3-0.6b: qwen3, qwen3-8b: qwen3, qwen3-30b-a3b: qwen3, deepseek-v2-lite: deepseek_v3, deepseek-v3: deepseek_v3,
     gpt-oss-20b: gpt_oss, gpt-oss-120b: gpt_oss, else: YOUR_MODEL}
  titan_flavor:
    {of: preset, llama-3.2-1b: 1B, llama-3.1-8b: 8B, llama-3.1-70b: 70B, llama-3.1-405b: 405B, llama-4-scout: 17bx16e, qwen3-0.6b: 0.6B,
     qwen3-8b: 8B, qwen3-30b-a3b: 30B-A3B, deepseek-v2-lite: 16B, deepseek-v3: 671B, gpt-oss-20b: 20b, gpt-oss-120b: 120b,
     else: YOUR_FLAVOR}
  titan_schedule:
    {of: schedule, gpipe: GPipe, interleaved: Interleaved1F1B, zero-bubble: InterleavedZeroBubble, zbv: ZBVZeroBubble,
     dualpipev: DualPipeV, else: 1F1B}
  odd_micro_batches: accumulation % pp
conditions:
  lists_chunks: has_stage_layers | splits_backward
  unknown_model: titan_name=YOUR_MODEL,llama4
  loads_weights: pretrained task=sft
  has_rows: data !data=c4
cannot:
  - {when: "!optimizer=adamw,muon", reason: has only AdamW and Muon}
  - {when: shards_cut_context, reason: needs cp to divide the shard group}
  - {when: "!fills_pipeline schedule=1f1b", reason: needs at least as many micro-batches as stages}
  - {when: pp>1 schedule=dualpipev chunks>accumulation, reason: needs twice as many micro-batches as stages for DualPipeV}
  - {when: pp>1 schedule=zero-bubble odd_micro_batches>0, reason: runs zero-bubble in whole rounds of pp micro-batches}
  - {when: experts>0 tp>ep, reason: needs ep to be at least tp}
refuses:
  - {when: cpu, reason: needs GPUs}
  - {when: "!causal_lm", reason: trains causal language models only}
  - {when: "!optimizer=adamw", reason: is given only AdamW}
  - {when: precision=fp8, reason: has only MXFP8 since 0.4}
  - {when: expert_tp>1, reason: has no expert tensor parallelism since 0.4}
packages: |
  - torchtitan==0.4.0
  - "torch>=2.15"
  {{#precision.mxfp8}}- torchao==0.18.0{{/precision.mxfp8}}
program: |
  - [-m, torchtitan.train, --module, meshplan_titan, --config, plan]
files:
  meshplan_titan.py:
    text: |
      {{>heading}}
      import os

      from huggingface_hub import snapshot_download
      from torchtitan.components import data, loss, optim
      from torchtitan.components.checkpointer import CheckpointManager
      from torchtitan.components.data import text_datasets
      from torchtitan.config import TrainingConfig, transform
      from torchtitan.config.parallelism import ParallelismConfig
      from torchtitan.distributed import activation_remat
      {{#has_cp}}from torchtitan.distributed.context_parallel import HeadTailCPLoadBalancer{{/has_cp}}
      {{#has_cp}}from torchtitan.models.common.attention import attention, cp_attention{{/has_cp}}
      from torchtitan.models.common.config_utils import decoder_vocab_size
      from torchtitan.models.{{titan_name}} import build_model_config
      from torchtitan.trainer import Trainer

      MODEL = {{#pretrained}}{{pretrained}}{{/pretrained}}{{^pretrained}}"YOUR_TOKENIZER"{{/pretrained}}
      SEQ_LEN = {{seq_len}}


      def assets() -> str:
          """The folder with the tokenizer{{#loads_weights}} and the weights{{/loads_weights}}."""
          patterns = ["*.json"{{#loads_weights}}, "model*.safetensors"{{/loads_weights}}]
          return MODEL if os.path.isdir(MODEL) else snapshot_download(MODEL, allow_patterns=patterns)


      def rows() -> data.SingleDatasetConfig:
          {{^has_rows}}return text_datasets.DATASETS["c4"]{{/has_rows}}
          {{#has_rows}}
          {{#data_loader}}
          files = {"data_files": {{data}} }
          source = data.HuggingFaceRandomAccessSource.Config(path="{{data_loader}}", split="train", load_dataset_kwargs=files)
          {{/data_loader}}
          {{^data_loader}}source = data.HuggingFaceStreamingSource.Config(path={{data}}, split="train"){{/data_loader}}
          column = {{#data_form.text}}{{text_column}}{{/data_form.text}}{{^data_form.text}}"text"{{/data_form.text}}
          processor = text_datasets.TextProcessor.Config(text_fn=lambda row: row[column])
          return data.SingleDatasetConfig(source=source, processor=processor, post_filters=(lambda row: row is not None,))
          {{/has_rows}}


      {{#lists_chunks}}
      def chunks() -> list[list[str]]:
          """The modules of each chunk of the pipeline."""
          layers = iter(range({{layers}}))
          parts = [[f"layers.{next(layers)}" for _ in range(count)] for count in [{{stage_layer_list}}]]
          parts[0].insert(0, "tok_embeddings")
          parts[-1] += ["norm", "lm_head"]
          return parts


      {{/lists_chunks}}
      def plan() -> Trainer.Config:
          parallelism = ParallelismConfig(
              data_parallel_replicate_degree={{dp_replicate}},
              data_parallel_shard_degree={{dp_shard}},
              fsdp_reshard_after_forward="{{#strategy.zero2}}never{{/strategy.zero2}}{{^strategy.zero2}}default{{/strategy.zero2}}",
              tensor_parallel_degree={{tp}},
              {{#has_tp}}enable_sequence_parallel={{bool.sequence_parallel}},{{/has_tp}}
              context_parallel_degree={{cp}},
              {{#has_cp}}context_parallel_load_balancer=HeadTailCPLoadBalancer.Config(),{{/has_cp}}
              expert_parallel_degree={{ep}},
              pipeline_parallel_degree={{pp}},
              {{#has_pp}}
              pipeline_parallel_schedule="{{titan_schedule}}",
              num_pp_microbatches={{accumulation}},
              {{#lists_chunks}}pipeline_parallel_module_fqns_per_model_part=chunks(),{{/lists_chunks}}
              {{^lists_chunks}}
              pipeline_parallel_first_stage_less_layers={{#layers_divide}}0{{/layers_divide}}{{^layers_divide}}1{{/layers_divide}},
              pipeline_parallel_last_stage_less_layers={{#layers_divide}}0{{/layers_divide}}{{^layers_divide}}1{{/layers_divide}},
              {{#has_virtual_stages}}pipeline_parallel_layers_per_stage={{#layers_divide}}{{chunk_layers}}{{/layers_divide}}{{^layers_divide}}{{chunk_slots}}{{/layers_divide}},{{/has_virtual_stages}}
              {{/lists_chunks}}
              {{/has_pp}}
          )
          model = build_model_config(
              "{{titan_flavor}}",
              seq_len=SEQ_LEN,
              parallelism=parallelism,
              {{#has_cp}}attn_backend="flex",{{/has_cp}}
              {{#precision.mxfp8}}converters=[transform.MXFP8LinearConverter.Config()],{{/precision.mxfp8}}
          )
          {{^fused_kernels}}model.local_compile_regions = [{{#fused_loss}}"loss"{{/fused_loss}}]{{/fused_kernels}}
          {{#has_cp}}
          kernels = {attention.FlexInnerAttention: cp_attention.AllGatherKVFlexInnerAttention}
          model = transform.transform_model_config_(model, [transform.ContextParallelTransform(inner_attention_map=kernels)])
          {{/has_cp}}
          entropy = loss.CrossEntropyLoss.Config(global_vocab_size=decoder_vocab_size(model))
          return Trainer.Config(
              model=model,
              parallelism=parallelism,
              hf_assets_path=assets(),
              dump_folder="outputs/{{slug}}",
              loss={{#fused_loss}}loss.ChunkedLossWrapper.Config(loss_fn=entropy){{/fused_loss}}{{^fused_loss}}entropy{{/fused_loss}},
              optim=optim.Optim.Config(
                  optimizer=optim.OptimizersContainer.Config(optimizers=[optim.AdamW.Config(pattern=".*", lr={{#loads_weights}}2e-5{{/loads_weights}}{{^loads_weights}}3e-4{{/loads_weights}})])
              ),
              training=TrainingConfig(
                  max_context_length=SEQ_LEN,
                  num_tokens_per_microbatch_per_dp_rank={{micro_batch}} * SEQ_LEN,
                  num_tokens_per_train_step={{global_batch}} * SEQ_LEN,
                  {{#has_steps}}steps={{steps}},{{/has_steps}}
                  dtype="{{weights_dtype}}",
                  mixed_precision_param="{{compute_dtype}}",
                  enable_cpu_offload={{bool.offload.all}},
                  disable_cuda_graphs=True,
              ),
              dataloader=data.GrainDataLoader.Config(dataset=data.ConcatThenSplitPackingConfig(dataset=rows())),
              {{#recompute.none}}activation_remat=None,{{/recompute.none}}
              {{#recompute.selective}}activation_remat=activation_remat.DefaultActivationRematConfig(),{{/recompute.selective}}
              {{#recompute.full}}activation_remat=activation_remat.FullActivationRematConfig(),{{/recompute.full}}
              checkpointer=CheckpointManager.Config(
                  interval={{save_steps}},
                  keep_latest_k=2,
                  async_mode="{{#async_checkpoints}}async{{/async_checkpoints}}{{^async_checkpoints}}disabled{{/async_checkpoints}}",
                  initial_load_in_hf={{bool.loads_weights}},
                  last_save_in_hf=True,
              ),
          )
notes:
  - when: unknown_model
    text: torchtitan does not know this model by name. Register it there, and name it in {{path.meshplan_titan.py}}.
  - text: It {{#loads_weights}}starts from the pretrained weights{{/loads_weights}}{{^loads_weights}}starts from random weights{{/loads_weights}}, saves to outputs/{{slug}} every {{save_steps}} steps, and goes on from there when it is started again.
  - {when: "!data", text: It trains on C4 until --data names another data set.}
  - {when: "has_rows !data_form=text", text: "Each row is taken to hold its text under `text`."}
  - when: cp>1
    text: Since 0.4 its context parallelism gathers all keys and values, and the forecast is for a ring.
  - when: "!reduce_dtype=float32 !strategy=ddp"
    text: torchtitan always reduces gradients in fp32, so the run will differ from the forecast.
