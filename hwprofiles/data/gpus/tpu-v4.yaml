format: 1
title: TPU v4
generation: tpu
sm_count: 1
memory_mib: 32768
memory_gb_s: 1200
tflop_s: {fp32: 46, bf16: 275}
gemm_efficiency: 0.767  # fitted to the accelerators' runs
timed_in_runs: true
host_link_gb_s: 16
host: {gpus: 4, memory_gib: 400, network: dcn, gbps: 200}
board:
  kind: ici
  gb_s: 270
  domain: 4096
  torus: {axes: 3, shapes: [1x1x1, 1x2x1, 2x2x1, 2x2x2, 2x2x4, 2x4x4], cube: 4}
frameworks: [maxtext]
note: The TPU forecasts rest on Google's own tuned MaxText runs, none of which gives its memory.
guessed: [tflop_s.fp32]
sources:
  - "jax-ml/scaling-book:tpus.md@0819a7d"
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
  - "dstackai/gpuhunt:src/gpuhunt/resources/tpu_pricing.json@b707e74"
  - "AI-Hypercomputer/maxtext:accelerator_to_spec_map.py@e591f30cb"
