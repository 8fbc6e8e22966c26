# The shape of MiniMaxAI/MiniMax-M2.5, from
# hlky/dinoml_v2:.../transformers/minimax_m2/MiniMaxAI__MiniMax-M2.5_config.json@6b8c0acb3a19
hub_id: MiniMaxAI/MiniMax-M2.5
model_type: minimax_m2
head_dim: 128
hidden_size: 3072
intermediate_size: 1536
max_position_embeddings: 196608
num_attention_heads: 48
num_experts_per_tok: 8
num_hidden_layers: 62
num_key_value_heads: 8
num_local_experts: 256
rms_norm_eps: 1.0e-06
rope_theta: 5000000
shared_intermediate_size: 0
tie_word_embeddings: false
use_qk_norm: true
vocab_size: 200064
quantization_config:
  quant_method: fp8
