format: 1
title: CS-3
generation: wafer
sm_count: 1
memory_mib: 41984
memory_gb_s: 21000000
tflop_s: {fp32: 6250, fp16: 125000, bf16: 125000}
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
  - "argonne-lcf/user-guides:docs/ai-testbed/cerebras/index.md@7d04a3f9"
  - "https://www.nextplatform.com/2024/03/14/cerebras-goes-hyperscale-with-third-gen-waferscale-supercomputers/"
  - "https://www.tomshardware.com/tech-industry/artificial-intelligence/cerebras-launches-900000-core-125-petaflops-wafer-scale-processor-for-ai-theoretically-equivalent-to-about-62-nvidia-h100-gpus"
