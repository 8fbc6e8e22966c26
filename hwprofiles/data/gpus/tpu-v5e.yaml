format: 1
title: TPU v5e
generation: tpu
sm_count: 1
memory_mib: 16384
memory_gb_s: 820
tflop_s: {fp32: 33, bf16: 197}
gemm_efficiency: 0.833  # fitted to the accelerators' runs
timed_in_runs: true
host_link_gb_s: 15
host: {gpus: 4, memory_gib: 192, network: dcn, gbps: 100}
board:
  kind: ici
  gb_s: 180
  domain: 256
  torus: {axes: 2, shapes: [1x1, 2x2, 2x4, 4x4, 4x8, 8x8, 8x16, 16x16], wraps_at: 16}
frameworks: [maxtext]
note: The TPU forecasts rest on Google's own tuned MaxText runs, none of which gives its memory.
guessed: [tflop_s.fp32]
sources:
  - "jax-ml/scaling-book:tpus.md@0819a7d"
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
  - "dstackai/gpuhunt:src/gpuhunt/resources/tpu_pricing.json@b707e74"
  - "AI-Hypercomputer/maxtext:accelerator_to_spec_map.py@e591f30cb"
