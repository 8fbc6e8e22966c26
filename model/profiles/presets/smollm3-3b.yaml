# The shape of HuggingFaceTB/SmolLM3-3B-Base, from
# a public Python file that lists the config (repository not identified)
hub_id: HuggingFaceTB/SmolLM3-3B-Base
model_type: smollm3
attention_bias: false
hidden_size: 2048
intermediate_size: 11008
max_position_embeddings: 65536
no_rope_layer_interval: 4
num_attention_heads: 16
num_hidden_layers: 36
num_key_value_heads: 4
rms_norm_eps: 1.0e-06
rope_theta: 5000000.0
sliding_window: null
tie_word_embeddings: true
use_sliding_window: false
vocab_size: 128256
