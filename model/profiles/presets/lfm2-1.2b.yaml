# The shape of LiquidAI/LFM2-1.2B, from
# a public Python test that lists the config (repository not identified)
hub_id: LiquidAI/LFM2-1.2B
model_type: lfm2
block_auto_adjust_ff_dim: true
block_ff_dim: 12288
block_ffn_dim_multiplier: 1.0
block_multiple_of: 256
conv_L_cache: 3
conv_bias: false
full_attn_idxs: [2, 5, 8, 10, 12, 14]
head_dim: 64
hidden_size: 2048
intermediate_size: 8192
max_position_embeddings: 128000
norm_eps: 1.0e-05
num_attention_heads: 32
num_heads: 32
num_hidden_layers: 16
num_key_value_heads: 8
rope_theta: 1000000.0
vocab_size: 65536
