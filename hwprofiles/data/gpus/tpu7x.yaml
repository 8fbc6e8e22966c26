format: 1
title: TPU7x
generation: tpu-256
sm_count: 1
memory_mib: 196608
memory_gb_s: 7380
tflop_s: {fp32: 384, bf16: 2307, fp8: 4614}
gemm_efficiency: 0.802  # fitted to the accelerators' runs
timed_in_runs: true
host_link_gb_s: 64
host: {gpus: 4, memory_gib: 960, network: dcn, gbps: 400}
board:
  kind: ici
  gb_s: 600
  domain: 9216
  torus: {axes: 3, shapes: [1x1x1, 1x2x1, 2x2x1, 2x2x2, 2x2x4, 2x4x4], cube: 4}
devices: 2
frameworks: [maxtext]
note: The TPU forecasts rest on Google's own tuned MaxText runs, none of which gives its memory.
guessed: [tflop_s.fp32, host_link_gb_s]
sources:
  - "https://docs.cloud.google.com/tpu/docs/tpu7x"
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
  - "AI-Hypercomputer/maxtext:docs/guides/optimization/custom_model.md@e591f30cb"
  - "AI-Hypercomputer/maxtext:accelerator_to_spec_map.py@e591f30cb"
