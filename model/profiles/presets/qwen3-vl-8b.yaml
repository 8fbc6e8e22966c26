# The shape of Qwen/Qwen3-VL-8B-Instruct, from
# ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/model_configs/Qwen--Qwen3-VL-8B-Instruct_config.json@095f58a51c4c
hub_id: Qwen/Qwen3-VL-8B-Instruct
model_type: qwen3_vl
tie_word_embeddings: false
text_config:
  model_type: qwen3_vl_text
  attention_bias: false
  head_dim: 128
  hidden_size: 4096
  intermediate_size: 12288
  max_position_embeddings: 262144
  num_attention_heads: 32
  num_hidden_layers: 36
  num_key_value_heads: 8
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
  out_hidden_size: 4096
  patch_size: 16
  spatial_merge_size: 2
  temporal_patch_size: 2
