# The shape of moonshotai/Kimi-K2.5, from
# ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/model_configs/moonshotai--Kimi-K2.5_config.json@095f58a51c4c
hub_id: moonshotai/Kimi-K2.5
model_type: kimi_k25
tie_word_embeddings: false
text_config:
  model_type: kimi_k2
  attention_bias: false
  first_k_dense_replace: 1
  hidden_size: 7168
  intermediate_size: 18432
  kv_lora_rank: 512
  max_position_embeddings: 262144
  moe_intermediate_size: 2048
  n_group: 1
  n_routed_experts: 384
  n_shared_experts: 1
  norm_topk_prob: true
  num_attention_heads: 64
  num_experts_per_tok: 8
  num_hidden_layers: 61
  num_key_value_heads: 64
  num_nextn_predict_layers: 0
  q_lora_rank: 1536
  qk_nope_head_dim: 128
  qk_rope_head_dim: 64
  rms_norm_eps: 1.0e-05
  rope_theta: 50000.0
  tie_word_embeddings: false
  topk_group: 1
  v_head_dim: 128
  vocab_size: 163840
  quantization_config:
    quant_method: compressed-tensors
vision_config:
  init_pos_emb_height: 64
  init_pos_emb_width: 64
  merge_kernel_size: [2, 2]
  patch_size: 14
  vt_hidden_size: 1152
  vt_intermediate_size: 4304
  vt_num_attention_heads: 16
  vt_num_hidden_layers: 27
