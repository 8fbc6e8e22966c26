format: 1
title: Bow IPU
generation: ipu
sm_count: 1
memory_mib: 860
memory_gb_s: 65000
tflop_s: {fp32: 87, fp16: 350}
gemm_efficiency: 0.481  # fitted to the accelerators' runs
timed_in_runs: true
host_link_gb_s: 3
host: {gpus: 16, memory_gib: 1024, network: roce, gbps: 800}
board: {kind: ipu-link, gb_s: 32, domain: 64}
frameworks: [poplar]
note: The rate is fitted to one log of GPT-2 in Argonne's user guide. Only Poplar's compiler can say whether a model fits the tiles.
guessed: [tflop_s.fp32, memory_gb_s, host_link_gb_s, intra_node, network]
sources:
  - "argonne-lcf/user-guides:docs/ai-testbed/graphcore/index.md@7d04a3f9"
