model: llama-3.2-1b
training: {seq_len: 2048, global_batch: 32, steps: 100}
cluster: {node: p4d.24xlarge, nodes: 1}
layout: {strategy: fsdp}
