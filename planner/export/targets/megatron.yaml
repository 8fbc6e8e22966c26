kind: trainer
written_for: Megatron-LM 0.15.3
checked: parsed
frameworks: [megatron]
usual_for: megatron
honours: [training.fused_loss, layout.recompute_layers, layout.stage_layers]
script: pretrain_gpt.py
runs:
  - {methods: [full], precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp8, mxfp8]}
values:
  megatron_optimizer: {of: optimizer, adamw: adam, sgd: sgd, sgd-momentum: sgd}
  attention_backend: {of: attention, eager: unfused, flash3: fused, else: flash}
conditions:
  has_tp_or_cp: tp>1 | cp>1
  has_experts: experts>0
  overlaps_tp: sequence_parallel overlap
  overlaps_gathers: overlap strategy=zero1
  accumulates_in_fp32: mixed reduce_dtype=float32
  has_rope: rope_theta>0
  has_window: window>0
  only_qkv_bias: qkv_bias !bias
  top1_routing: experts>0 !experts_per_token>1
  has_shared_expert: shared_ffn>0
  has_tokenizer: data pretrained
refuses:
  - {when: recomputes_some virtual_stages>1, reason: is given no layout.recompute_layers with interleaving}
  - {when: cpu, reason: needs GPUs}
  - {when: "!megatron_optimizer", reason: has only Adam and SGD}
cannot:
  - {when: "!megatron_optimizer !optimizer=muon", reason: "has only Adam, SGD and Muon"}
packages: |
  - megatron-core==0.15.3
  - "transformer-engine[pytorch]==2.9.0"
env: |
  {{#has_tp_or_cp}}CUDA_DEVICE_MAX_CONNECTIONS: 1{{/has_tp_or_cp}}
  {{#precision.fp32}}NVIDIA_TF32_OVERRIDE: 0{{/precision.fp32}}
  {{#precision.tf32}}TORCH_ALLOW_TF32_CUBLAS_OVERRIDE: 1{{/precision.tf32}}
program: |
  - {{script}}
  - [--tensor-model-parallel-size, {{tp}}]
  - [--pipeline-model-parallel-size, {{pp}}]
  - [--context-parallel-size, {{cp}}]
  {{#has_cp}}- [--cp-comm-type, {{#cp_kind.ring}}p2p{{/cp_kind.ring}}{{#cp_kind.ulysses}}a2a{{/cp_kind.ulysses}}]{{/has_cp}}
  {{#has_experts}}- [--expert-model-parallel-size, {{ep}}]{{/has_experts}}
  {{#has_experts}}- [--expert-tensor-parallel-size, {{expert_tp}}]{{/has_experts}}
  {{#sequence_parallel}}- --sequence-parallel{{/sequence_parallel}}
  {{#overlaps_tp}}- --tp-comm-overlap{{/overlaps_tp}}
  {{#has_stage_layers}}- [--pipeline-model-parallel-layout, "{{stage_layout}}"]{{/has_stage_layers}}
  {{^has_stage_layers}}
  {{#has_virtual_stages}}- [--num-virtual-stages-per-pipeline-rank, {{virtual_stages}}]{{/has_virtual_stages}}
  {{^layers_divide}}- [--account-for-embedding-in-pipeline-split, --account-for-loss-in-pipeline-split]{{/layers_divide}}
  {{/has_stage_layers}}
  - [--micro-batch-size, {{micro_batch}}]
  - [--global-batch-size, {{global_batch}}]
  - [--seq-length, {{seq_len}}]
  - [--train-iters, {{#has_steps}}{{steps}}{{/has_steps}}{{^has_steps}}100{{/has_steps}}]
  {{#strategy.zero1}}- --use-distributed-optimizer{{/strategy.zero1}}
  {{#overlap}}- --overlap-grad-reduce{{/overlap}}
  {{#overlaps_gathers}}- --overlap-param-gather{{/overlaps_gathers}}
  {{#offload.optimizer}}- [--optimizer-cpu-offload, --use-precision-aware-optimizer]{{/offload.optimizer}}
  {{#recompute.attention}}- [--recompute-granularity, selective]{{/recompute.attention}}
  {{#recomputes_all}}- [--recompute-granularity, full, --recompute-method, uniform, --recompute-num-layers, 1]{{/recomputes_all}}
  {{#recomputes_some}}- [--recompute-granularity, full, --recompute-method, block, --recompute-num-layers, {{recompute_layers}}]{{/recomputes_some}}
  {{#compute_dtype.bfloat16}}- --bf16{{/compute_dtype.bfloat16}}
  {{#compute_dtype.float16}}- --fp16{{/compute_dtype.float16}}
  {{#precision.fp8}}- [--fp8-format, hybrid]{{/precision.fp8}}
  {{#precision.mxfp8}}- [--fp8-format, e4m3, --fp8-recipe, mxfp8]{{/precision.mxfp8}}
  {{#reduce_dtype.bfloat16}}- --grad-reduce-in-bf16{{/reduce_dtype.bfloat16}}
  {{#accumulates_in_fp32}}- --accumulate-allreduce-grads-in-fp32{{/accumulates_in_fp32}}
  - [--transformer-impl, transformer_engine]
  - [--attention-backend, {{attention_backend}}]
  {{^fused_kernels}}- [--no-bias-swiglu-fusion, --no-bias-gelu-fusion, --no-bias-dropout-fusion, --no-rope-fusion]{{/fused_kernels}}
  {{#fused_loss}}- [--cross-entropy-loss-fusion, --cross-entropy-fusion-impl, te]{{/fused_loss}}
  - [--optimizer, {{megatron_optimizer}}, --lr, 3e-4]
  {{#optimizer.sgd}}- [--sgd-momentum, 0]{{/optimizer.sgd}}
  {{#plain_decoder}}
  - [--num-layers, {{layers}}, --hidden-size, {{hidden}}, --ffn-hidden-size, {{ffn}}]
  - [--num-attention-heads, {{heads}}, --kv-channels, {{head_dim}}]
  - [--group-query-attention, --num-query-groups, {{kv_heads}}]
  - [--max-position-embeddings, {{positions}}]
  {{#has_rope}}- [--position-embedding-type, rope, --rotary-base, {{rope_theta}}]{{/has_rope}}
  {{#has_window}}- [--window-size, "{{window}},0"]{{/has_window}}
  - [--normalization, {{#norm.rmsnorm}}RMSNorm{{/norm.rmsnorm}}{{#norm.layernorm}}LayerNorm{{/norm.layernorm}}, --norm-epsilon, {{norm_epsilon}}]
  {{#mlp.swiglu}}- --swiglu{{/mlp.swiglu}}
  {{#qk_norm}}- --qk-layernorm{{/qk_norm}}
  {{^bias}}- --disable-bias-linear{{/bias}}
  {{#only_qkv_bias}}- --add-qkv-bias{{/only_qkv_bias}}
  {{^tied}}- --untie-embeddings-and-output-weights{{/tied}}
  {{^dropout}}- [--attention-dropout, 0, --hidden-dropout, 0]{{/dropout}}
  {{#has_experts}}- [--num-experts, {{experts}}, --moe-router-topk, {{experts_per_token}}]{{/has_experts}}
  {{#top1_routing}}- --moe-router-pre-softmax{{/top1_routing}}
  {{#has_experts}}- [--moe-grouped-gemm, --moe-token-dispatcher-type, alltoall]{{/has_experts}}
  {{#has_shared_expert}}- [--moe-shared-expert-intermediate-size, {{shared_ffn}}]{{/has_shared_expert}}
  - [--vocab-size, {{vocab}}]
  {{/plain_decoder}}
  {{#has_tokenizer}}- [--tokenizer-type, HuggingFaceTokenizer, --tokenizer-model, {{pretrained}}]{{/has_tokenizer}}
  {{^has_tokenizer}}- [--tokenizer-type, NullTokenizer]{{/has_tokenizer}}
  {{#data}}- [--data-path, {{data}}, --split, "99,1,0"]{{/data}}
  {{^data}}- --mock-data{{/data}}
  - [--save, outputs/{{slug}}, --load, outputs/{{slug}}, --save-interval, {{save_steps}}]
  {{#async_checkpoints}}- --async-save{{/async_checkpoints}}
  - [--eval-iters, 0, --eval-interval, 1000]
notes:
  - when: "!own_script"
    text: The files start pretrain_gpt.py, as in a checkout of Megatron-LM. --script names another.
  - when: "!plain_decoder"
    text: This model's own arguments are not written, only those of the plan. Give them after --.
  - text: >-
      {{^data}}It trains on mock data until --data names a prefix of Megatron's indexed files. {{/data}}It starts from random
      weights, or from its own checkpoint in outputs/{{slug}}. Give --pretrained-checkpoint and a learning rate after --.
