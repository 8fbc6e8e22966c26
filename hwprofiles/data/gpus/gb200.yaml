format: 1
title: GB200
generation: blackwell-nvl
sm_count: 152
memory_mib: 189471
memory_gb_s: 8000
tflop_s: {fp32: 80, tf32: 1250, fp16: 2500, bf16: 2500, fp8: 5000}
gemm_efficiency: 0.729  # best measured shape 1822 TFLOP/s
timed_in_runs: true
device_names: [NVIDIA GB200]
power_w: 1200
host_link_gb_s: 450
host: {gpus: 4, memory_gib: 894, network: infiniband, gbps: 1600}
board: {kind: nvswitch, gb_s: 900, domain: 72}
guessed: [tflop_s.fp32]
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/gb200.yaml@095f58a51"
