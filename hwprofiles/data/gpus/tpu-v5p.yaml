format: 1
title: TPU v5p
generation: tpu
sm_count: 1
memory_mib: 97280
memory_gb_s: 2765
tflop_s: {fp32: 76, bf16: 459, fp8: 459}
gemm_efficiency: 0.759  # fitted to the accelerators' runs
timed_in_runs: true
host_link_gb_s: 15
host: {gpus: 4, memory_gib: 448, network: dcn, gbps: 200}
board:
  kind: ici
  gb_s: 540
  domain: 6144
  torus: {axes: 3, shapes: [1x1x1, 1x2x1, 2x2x1, 2x2x2, 2x2x4, 2x4x4], cube: 4}
frameworks: [maxtext]
note: The TPU forecasts rest on Google's own tuned MaxText runs, none of which gives its memory.
guessed: [tflop_s.fp32]
sources:
  - "https://docs.cloud.google.com/tpu/docs/tpu7x"
  - "jax-ml/scaling-book:tpus.md@0819a7d"
  - "dstackai/gpuhunt:src/gpuhunt/resources/tpu_pricing.json@b707e74"
  - "AI-Hypercomputer/maxtext:accelerator_to_spec_map.py@e591f30cb"
