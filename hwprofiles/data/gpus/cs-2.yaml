format: 1
title: CS-2
generation: wafer
sm_count: 1
memory_mib: 38195
memory_gb_s: 20000000
tflop_s: {fp32: 3125, fp16: 62500, bf16: 62500}
gemm_efficiency: 0.05  # fitted to the accelerators' runs
timed_in_runs: true
host_link_gb_s: 150
host: {gpus: 1, memory_gib: 1397, vcpus: 96, network: swarmx, gbps: 1200}  # the host is the smallest MemoryX
frameworks: [cerebras]
note: >-
  The rate is fitted to five logs in Argonne's user guide, and MFU is of the advertised sparse peak. Memory is one sample's
  activations, since the compiler splits the batch. host_memory_gib is the size of MemoryX.
guessed: [tflop_s.fp32, host_link_gb_s, network, vcpus]
sources:
  - "argonne-lcf/user-guides:docs/ai-testbed/cerebras/system-overview.md@2c7c81cb"
  - "https://www.nextplatform.com/2024/03/14/cerebras-goes-hyperscale-with-third-gen-waferscale-supercomputers/"
