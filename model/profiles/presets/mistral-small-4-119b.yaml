# The shape of mistralai/Mistral-Small-4-119B-2603, from
# hlky/dinoml_v2:.../transformers/mistral4/mistralai_Mistral-Small-4-119B-2603_config.json@6b8c0acb3a19
hub_id: mistralai/Mistral-Small-4-119B-2603
model_type: mistral3
multimodal_projector_bias: false
spatial_merge_size: 2
tie_word_embeddings: false
quantization_config:
  quant_method: fp8
text_config:
  model_type: mistral4
  attention_bias: false
  first_k_dense_replace: 0
  head_dim: 128
  hidden_size: 4096
  intermediate_size: 12288
  kv_lora_rank: 256
  max_position_embeddings: 1048576
  mlp_bias: false
  moe_intermediate_size: 2048
  n_group: 1
  n_routed_experts: 128
  n_shared_experts: 1
  norm_topk_prob: true
  num_attention_heads: 32
  num_experts_per_tok: 4
  num_hidden_layers: 36
  num_key_value_heads: 32
  q_lora_rank: 1024
  qk_nope_head_dim: 64
  qk_rope_head_dim: 64
  rms_norm_eps: 1.0e-06
  rope_theta: 10000
  sliding_window: null
  tie_word_embeddings: false
  topk_group: 1
  v_head_dim: 128
  vocab_size: 131072
vision_config:
  model_type: pixtral
  head_dim: 64
  hidden_size: 1024
  image_size: 1540
  intermediate_size: 4096
  num_attention_heads: 16
  num_channels: 3
  num_hidden_layers: 24
  patch_size: 14
