# DPO on 60,000 pairs. The batch counts pairs, and the lengths are those of a prompt with one answer.
model: llama-3.1-8b
training:
  task: dpo
  lengths: {mean: 600, std: 350}
  samples: 60k
  seq_len: 2048
  global_batch: 64
cluster: {node: p5.48xlarge, nodes: 1}
