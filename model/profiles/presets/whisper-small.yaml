# The shape of openai/whisper-small, from
# huggingface.co/openai/whisper-small:config.json@973afd24965f
hub_id: openai/whisper-small
model_type: whisper
activation_function: gelu
d_model: 768
decoder_attention_heads: 12
decoder_ffn_dim: 3072
decoder_layers: 12
encoder_attention_heads: 12
encoder_ffn_dim: 3072
encoder_layers: 12
max_source_positions: 1500
max_target_positions: 448
num_hidden_layers: 12
num_mel_bins: 80
vocab_size: 51865
