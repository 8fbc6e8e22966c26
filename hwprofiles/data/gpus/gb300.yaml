format: 1
title: GB300
generation: blackwell-ultra-nvl
sm_count: 152
memory_mib: 284160
memory_gb_s: 8000
tflop_s: {fp32: 80, tf32: 1250, fp16: 2500, bf16: 2500, fp8: 5000}
gemm_efficiency: 0.729  # as the GB200's
timed_in_runs: true
device_names: [NVIDIA GB300]
power_w: 1400
host_link_gb_s: 450
host: {gpus: 4, memory_gib: 894, network: infiniband, gbps: 3200}
board: {kind: nvswitch, gb_s: 900, domain: 72}
guessed: [tflop_s.fp32]
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/gb300.yaml@095f58a51"
