kind: trainer
written_for: Megatron-LM 0.15.3
checked: parsed
frameworks: [megatron]
usual_for: megatron
script: pretrain_gpt.py
runs:
  - {methods: [full], precisions: [fp32, tf32, fp16-mixed, bf16-mixed, fp8]}
spells:
  megatron_optimizer: {of: optimizer, adamw: adam, sgd: sgd, sgd-momentum: sgd}
  attention_backend: {of: attention, eager: unfused, flash3: fused, else: flash}
refuses:
  - {when: cpu, reason: needs GPUs}
  - {when: "!megatron_optimizer", reason: has only Adam and SGD}
packages: |
  - megatron-core==0.15.3
  - "transformer-engine[pytorch]"
env: |
  {{^!tp>1 !cp>1}}CUDA_DEVICE_MAX_CONNECTIONS: 1{{/}}
  {{#precision=fp32}}NVIDIA_TF32_OVERRIDE: 0{{/}}
  {{#precision=tf32}}TORCH_ALLOW_TF32_CUBLAS_OVERRIDE: 1{{/}}
program: |
  - {{script}}
  - [--tensor-model-parallel-size, {{tp}}]
  - [--pipeline-model-parallel-size, {{pp}}]
  - [--context-parallel-size, {{cp}}]
  {{#cp>1}}- [--cp-comm-type, {{#cp_kind=ring}}p2p{{/}}{{#cp_kind=ulysses}}a2a{{/}}]{{/}}
  {{#experts}}- [--expert-model-parallel-size, {{ep}}]{{/}}
  {{#experts}}- [--expert-tensor-parallel-size, {{expert_tp}}]{{/}}
  {{#sequence_parallel}}- --sequence-parallel{{/}}
  {{#sequence_parallel overlap}}- --tp-comm-overlap{{/}}
  {{#virtual_stages>1}}- [--num-virtual-stages-per-pipeline-rank, {{virtual_stages}}]{{/}}
  {{^layers_divide}}- [--account-for-embedding-in-pipeline-split, --account-for-loss-in-pipeline-split]{{/}}
  - [--micro-batch-size, {{micro_batch}}]
  - [--global-batch-size, {{global_batch}}]
  - [--seq-length, {{seq_len}}]
  - [--train-iters, {{#steps}}{{steps}}{{/}}{{^steps}}100{{/}}]
  {{#strategy=zero1}}- --use-distributed-optimizer{{/}}
  {{#overlap}}- --overlap-grad-reduce{{/}}
  {{#overlap strategy=zero1}}- --overlap-param-gather{{/}}
  {{#offload=optimizer}}- [--optimizer-cpu-offload, --use-precision-aware-optimizer]{{/}}
  {{#recompute=attention}}- [--recompute-granularity, selective]{{/}}
  {{#recompute=full}}- [--recompute-granularity, full, --recompute-method, uniform, --recompute-num-layers, 1]{{/}}
  {{#compute_dtype=bfloat16}}- --bf16{{/}}
  {{#compute_dtype=float16}}- --fp16{{/}}
  {{#precision=fp8}}- [--fp8-format, hybrid]{{/}}
  {{#reduce_dtype=bfloat16}}- --grad-reduce-in-bf16{{/}}
  {{#mixed reduce_dtype=float32}}- --accumulate-allreduce-grads-in-fp32{{/}}
  - [--transformer-impl, transformer_engine]
  - [--attention-backend, {{attention_backend}}]
  {{^fused_kernels}}- [--no-bias-swiglu-fusion, --no-bias-gelu-fusion, --no-bias-dropout-fusion, --no-rope-fusion]{{/}}
  {{#fused_loss}}- [--cross-entropy-loss-fusion, --cross-entropy-fusion-impl, te]{{/}}
  - [--optimizer, {{megatron_optimizer}}, --lr, 3e-4]
  {{#optimizer=sgd}}- [--sgd-momentum, 0]{{/}}
  {{#plain_decoder}}
  - [--num-layers, {{layers}}, --hidden-size, {{hidden}}, --ffn-hidden-size, {{ffn}}]
  - [--num-attention-heads, {{heads}}, --kv-channels, {{head_dim}}]
  - [--group-query-attention, --num-query-groups, {{kv_heads}}]
  - [--max-position-embeddings, {{positions}}]
  {{#rope_theta}}- [--position-embedding-type, rope, --rotary-base, {{rope_theta}}]{{/}}
  {{#window}}- [--window-size, "{{window}},0"]{{/}}
  - [--normalization, {{#norm=rmsnorm}}RMSNorm{{/}}{{#norm=layernorm}}LayerNorm{{/}}, --norm-epsilon, {{norm_epsilon}}]
  {{#mlp=swiglu}}- --swiglu{{/}}
  {{#qk_norm}}- --qk-layernorm{{/}}
  {{^bias}}- --disable-bias-linear{{/}}
  {{#qkv_bias !bias}}- --add-qkv-bias{{/}}
  {{^tied}}- --untie-embeddings-and-output-weights{{/}}
  {{^dropout}}- [--attention-dropout, 0, --hidden-dropout, 0]{{/}}
  {{#experts}}- [--num-experts, {{experts}}, --moe-router-topk, {{experts_per_token}}]{{/}}
  {{#experts !experts_per_token>1}}- --moe-router-pre-softmax{{/}}
  {{#experts}}- [--moe-grouped-gemm, --moe-token-dispatcher-type, alltoall]{{/}}
  {{#shared_ffn}}- [--moe-shared-expert-intermediate-size, {{shared_ffn}}]{{/}}
  - [--vocab-size, {{vocab}}]
  {{/}}
  {{#data pretrained}}- [--tokenizer-type, HuggingFaceTokenizer, --tokenizer-model, {{pretrained}}]{{/}}
  {{^data pretrained}}- [--tokenizer-type, NullTokenizer]{{/}}
  {{#data}}- [--data-path, {{data}}, --split, "99,1,0"]{{/}}
  {{^data}}- --mock-data{{/}}
  - [--eval-iters, 0, --eval-interval, 1000]
notes:
  - when: "!own_script"
    text: The files start pretrain_gpt.py, as in a checkout of Megatron-LM. --script names another.
  - when: "!plain_decoder"
    text: This model's own arguments are not written, only those of the plan. Give them after --.
  - text: >-
      {{^data}}It trains on mock data until --data names a prefix of Megatron's indexed files. {{/}}It starts from random
      weights and saves nothing: give --load, --save and a learning rate after --.
