# The shape of mistralai/Ministral-3-8B-Instruct-2512, from
# hlky/dinoml_v2:.../transformers/ministral3/mistralai__Ministral-3-8B-Instruct-2512__config.json@6b8c0acb3a19
hub_id: mistralai/Ministral-3-8B-Instruct-2512
model_type: mistral3
multimodal_projector_bias: false
spatial_merge_size: 2
tie_word_embeddings: false
quantization_config:
  quant_method: fp8
text_config:
  model_type: ministral3
  head_dim: 128
  hidden_size: 4096
  intermediate_size: 14336
  max_position_embeddings: 262144
  num_attention_heads: 32
  num_hidden_layers: 34
  num_key_value_heads: 8
  rms_norm_eps: 1.0e-05
  rope_theta: 1000000
  sliding_window: null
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
