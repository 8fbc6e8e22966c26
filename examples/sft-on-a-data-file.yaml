# Fine-tune on chats of unequal length. Name your own JSON lines, CSV or Parquet file, and drop `samples`.
model: llama-3.1-8b
training:
  framework: trl
  lora: {rank: 16}
  lengths: data/chat-lengths.csv
  samples: 200k
  seq_len: 4096
  global_batch: 128
  eval_samples: 2000
cluster: {node: p4de.24xlarge, nodes: 1}
