# The shape of google/gemma-3n-E4B-it, from
# pie-project/pie:driver/cuda/tests/hf_config_dump/corpus/google--gemma-3n-E4B-it.json@07f624dcd539
hub_id: google/gemma-3n-E4B-it
model_type: gemma3n
audio_config:
  conf_attention_chunk_size: 12
  conf_attention_context_left: 13
  conf_attention_context_right: 0
  conf_conv_kernel_size: 5
  conf_num_attention_heads: 8
  conf_num_hidden_layers: 12
  conf_reduction_factor: 4
  hidden_size: 1536
  input_feat_size: 128
  rms_norm_eps: 1.0e-06
  sscp_conv_channel_size: [128, 32]
  vocab_size: 128
text_config:
  model_type: gemma3n_text
  altup_num_inputs: 4
  attention_bias: false
  final_logit_softcapping: 30.0
  head_dim: 256
  hidden_size: 2048
  hidden_size_per_layer_input: 256
  intermediate_size: 16384
  laurel_rank: 64
  max_position_embeddings: 32768
  num_attention_heads: 8
  num_hidden_layers: 35
  num_key_value_heads: 2
  num_kv_shared_layers: 15
  rms_norm_eps: 1.0e-06
  rope_theta: 1000000.0
  sliding_window: 512
  vocab_size: 262400
  vocab_size_per_layer_input: 262144
vision_config:
  architecture: mobilenetv5_300m_enc
  hidden_size: 2048
  rms_norm_eps: 1.0e-06
  vocab_size: 128
