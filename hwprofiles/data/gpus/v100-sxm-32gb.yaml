format: 1
title: V100 32 GB
device_names: [Tesla V100-SXM2-32GB]
generation: volta
sm_count: 80
memory_mib: 32768
memory_gb_s: 900
tflop_s: {fp32: 15.7, fp16: 125}
gemm_efficiency: 0.72  # best measured shape 94.0 TFLOP/s
timed_in_runs: true
power_w: 300
pcie_gen: 3
board: {kind: nvlink, gb_s: 150}
sources:
  - "voidful/gpu-info-api:gpu.json (branch gpu-data)"
  - "Lightning-AI/pytorch-lightning:src/lightning/fabric/utilities/throughput.py"
  - "https://sysrqmts.com/it/gpus/compare/nvidia-tesla-t10-processor-vs-nvidia-tesla-v100-pcie-16-gb"
  - "stas00/ml-engineering:network/README.md"
  - "mag-/gpu_benchmark:README.md"
  - "chsasank/device-benchmarks:README.md"
  - "skypilot-org/skypilot-catalog:catalogs/v8/aws/vms.csv@e385a0d"
  - "Azure/azurehpc:examples/pbs_cgroup/readme.md"
