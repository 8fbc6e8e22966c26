format: 1
title: B300
generation: blackwell-ultra
sm_count: 148
memory_mib: 275046
memory_gb_s: 7750
tflop_s: {fp32: 75, tf32: 1125, fp16: 2250, bf16: 2250, fp8: 4500}
gemm_efficiency: 0.786  # best measured shape 1769 TFLOP/s
timed_in_runs: true
device_names: [NVIDIA B300 SXM6 AC]
power_w: 1100
pcie_gen: 6
host: {gpus: 8, memory_gib: 4096, network: infiniband, gbps: 6400}
board: {kind: nvswitch, gb_s: 900}
guessed: [tflop_s.fp32]
sources:
  - "stas00/ml-engineering:compute/accelerator/README.md and network/README.md@744d01e"
  - "ai-dynamo/aiconfigurator:aic-core/src/aiconfigurator_core/systems/b300_sxm.yaml@095f58a51"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
