# The shape of LiquidAI/LFM2-8B-A1B, from
# hlky/dinoml_v2:.../transformers/lfm2_moe/_sources/LiquidAI_LFM2-8B-A1B_config.json@6b8c0acb3a19
hub_id: LiquidAI/LFM2-8B-A1B
model_type: lfm2_moe
conv_L_cache: 3
conv_bias: false
hidden_size: 2048
intermediate_size: 7168
layer_types: [conv, conv, full_attention, conv, conv, conv, full_attention, conv, conv, conv, full_attention, conv,
  conv, conv, full_attention, conv, conv, conv, full_attention, conv, conv, full_attention, conv, conv]
max_position_embeddings: 128000
moe_intermediate_size: 1792
norm_eps: 1.0e-05
norm_topk_prob: true
num_attention_heads: 32
num_dense_layers: 2
num_experts: 32
num_experts_per_tok: 4
num_hidden_layers: 24
num_key_value_heads: 8
rope_theta: 1000000.0
vocab_size: 65536
