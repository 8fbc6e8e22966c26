# The shape of OpenGVLab/InternVL3-8B-hf, from
# hlky/dinoml_v2:.../transformers/internvl/_sources/OpenGVLab__InternVL3-8B-hf--config.json@6b8c0acb3a19
hub_id: OpenGVLab/InternVL3-8B-hf
model_type: internvl
downsample_ratio: 0.5
tie_word_embeddings: false
text_config:
  model_type: qwen2
  hidden_size: 3584
  intermediate_size: 18944
  max_position_embeddings: 32768
  max_window_layers: 70
  num_attention_heads: 28
  num_hidden_layers: 28
  num_key_value_heads: 4
  rms_norm_eps: 1.0e-06
  rope_theta: 1000000.0
  sliding_window: null
  use_sliding_window: false
  vocab_size: 151674
vision_config:
  attention_bias: true
  hidden_size: 1024
  image_size: [448, 448]
  intermediate_size: 4096
  layer_norm_eps: 1.0e-06
  norm_type: layer_norm
  num_attention_heads: 16
  num_channels: 3
  num_hidden_layers: 24
  patch_size: [14, 14]
  use_absolute_position_embeddings: true
  use_mask_token: false
  use_mean_pooling: true
  use_qk_norm: false
