# GRPO on 7,500 prompts, with 8 completions each. The batch counts completions, and the lengths are the prompts'.
model: qwen3-8b
training:
  task: grpo
  lora: {rank: 32}
  lengths: {mean: 120, std: 50}
  rollout: {completion_len: 2048, mean_completion_len: 700, generations: 8}
  samples: 7500
  global_batch: 512
cluster: {node: p5.48xlarge, nodes: 1}
