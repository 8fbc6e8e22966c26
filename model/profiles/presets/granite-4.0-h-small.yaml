# The shape of ibm-granite/granite-4.0-h-small, from
# hlky/dinoml_v2:.../transformers/granitemoehybrid/_sources/ibm-granite__granite-4.0-h-small.config.json@6b8c0acb3a19
hub_id: ibm-granite/granite-4.0-h-small
model_type: granitemoehybrid
attention_bias: false
hidden_size: 4096
intermediate_size: 768
layer_types: [mamba, mamba, mamba, mamba, mamba, attention, mamba, mamba, mamba, mamba, mamba, mamba, mamba, mamba,
  mamba, attention, mamba, mamba, mamba, mamba, mamba, mamba, mamba, mamba, mamba, attention, mamba, mamba, mamba,
  mamba, mamba, mamba, mamba, mamba, mamba, attention, mamba, mamba, mamba, mamba]
mamba_chunk_size: 256
mamba_conv_bias: true
mamba_d_conv: 4
mamba_d_state: 128
mamba_expand: 2
mamba_n_groups: 1
mamba_n_heads: 128
mamba_proj_bias: false
max_position_embeddings: 131072
num_attention_heads: 32
num_experts_per_tok: 10
num_hidden_layers: 40
num_key_value_heads: 8
num_local_experts: 72
position_embedding_type: nope
rms_norm_eps: 1.0e-05
rope_theta: 10000
shared_intermediate_size: 1536
tie_word_embeddings: true
vocab_size: 100352
