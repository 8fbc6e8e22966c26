# The shape of Qwen/Qwen3-VL-30B-A3B-Instruct, from
# ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/model_configs/Qwen--Qwen3-VL-30B-A3B-Instruct_config.json@095f58a51c4c
hub_id: Qwen/Qwen3-VL-30B-A3B-Instruct
model_type: qwen3_vl_moe
tie_word_embeddings: false
text_config:
  model_type: qwen3_vl_moe_text
  attention_bias: false
  decoder_sparse_step: 1
  head_dim: 128
  hidden_size: 2048
  intermediate_size: 6144
  max_position_embeddings: 262144
  moe_intermediate_size: 768
  norm_topk_prob: true
  num_attention_heads: 32
  num_experts: 128
  num_experts_per_tok: 8
  num_hidden_layers: 48
  num_key_value_heads: 4
  rms_norm_eps: 1.0e-06
  rope_theta: 5000000
  vocab_size: 151936
vision_config:
  deepstack_visual_indexes: [8, 16, 24]
  depth: 27
  hidden_size: 1152
  in_channels: 3
  intermediate_size: 4304
  num_heads: 16
  num_position_embeddings: 2304
  out_hidden_size: 2048
  patch_size: 16
  spatial_merge_size: 2
  temporal_patch_size: 2
