# The shape of deepseek-ai/DeepSeek-V4-Flash, from
# ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/model_configs/deepseek-ai--DeepSeek-V4-Flash_config.json@095f58a51c4c
hub_id: deepseek-ai/DeepSeek-V4-Flash
model_type: deepseek_v4
attention_bias: false
compress_ratios: [0, 0, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4,
  128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 0]
hc_mult: 4
hc_sinkhorn_iters: 20
head_dim: 512
hidden_size: 4096
index_head_dim: 128
index_n_heads: 64
index_topk: 512
max_position_embeddings: 1048576
moe_intermediate_size: 2048
n_routed_experts: 256
n_shared_experts: 1
norm_topk_prob: true
num_attention_heads: 64
num_experts_per_tok: 6
num_hidden_layers: 43
num_key_value_heads: 1
num_nextn_predict_layers: 1
o_groups: 8
o_lora_rank: 1024
q_lora_rank: 1024
qk_rope_head_dim: 64
rms_norm_eps: 1.0e-06
rope_theta: 10000
sliding_window: 128
tie_word_embeddings: false
vocab_size: 129280
quantization_config:
  quant_method: fp8
