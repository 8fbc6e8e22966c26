format: 1
title: TPU v6e
generation: tpu-256
sm_count: 1
memory_mib: 32768
memory_gb_s: 1638
tflop_s: {fp32: 153, bf16: 918, fp8: 918}
gemm_efficiency: 0.745  # fitted to the accelerators' runs
timed_in_runs: true
host_link_gb_s: 32
host: {gpus: 4, memory_gib: 720, network: dcn, gbps: 400}
board:
  kind: ici
  gb_s: 360
  domain: 256
  torus: {axes: 2, shapes: [1x1, 2x2, 2x4, 4x4, 4x8, 8x8, 8x16, 16x16], wraps_at: 16}
frameworks: [maxtext]
note: The TPU forecasts rest on Google's own tuned MaxText runs, none of which gives its memory.
guessed: [tflop_s.fp32]
sources:
  - "https://docs.cloud.google.com/tpu/docs/tpu7x"
  - "jax-ml/scaling-book:tpus.md@0819a7d"
  - "dstackai/gpuhunt:src/gpuhunt/resources/tpu_pricing.json@b707e74"
  - "AI-Hypercomputer/maxtext:accelerator_to_spec_map.py@e591f30cb"
