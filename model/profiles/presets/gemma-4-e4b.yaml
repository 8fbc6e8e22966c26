# The shape of google/gemma-4-E4B-it, from
# pie-project/pie:driver/cuda/tests/hf_config_dump/corpus/google--gemma-4-E4B-it.json@07f624dcd539
hub_id: google/gemma-4-E4B-it
model_type: gemma4
tie_word_embeddings: true
audio_config:
  attention_chunk_size: 12
  attention_context_left: 13
  attention_context_right: 0
  conv_kernel_size: 5
  hidden_size: 1024
  num_attention_heads: 8
  num_hidden_layers: 12
  output_proj_dims: 1536
  rms_norm_eps: 1.0e-06
  subsampling_conv_channels: [128, 32]
  use_clipped_linears: true
text_config:
  model_type: gemma4_text
  attention_bias: false
  attention_k_eq_v: false
  enable_moe_block: false
  final_logit_softcapping: 30.0
  global_head_dim: 512
  head_dim: 256
  hidden_size: 2560
  hidden_size_per_layer_input: 256
  intermediate_size: 10240
  max_position_embeddings: 131072
  num_attention_heads: 8
  num_hidden_layers: 42
  num_key_value_heads: 2
  num_kv_shared_layers: 18
  rms_norm_eps: 1.0e-06
  sliding_window: 512
  tie_word_embeddings: true
  use_double_wide_mlp: false
  vocab_size: 262144
  vocab_size_per_layer_input: 262144
vision_config:
  attention_bias: false
  global_head_dim: 64
  head_dim: 64
  hidden_size: 768
  intermediate_size: 3072
  max_position_embeddings: 131072
  num_attention_heads: 12
  num_hidden_layers: 16
  num_key_value_heads: 12
  patch_size: 16
  pooling_kernel_size: 3
  position_embedding_size: 10240
  rms_norm_eps: 1.0e-06
  use_clipped_linears: true
