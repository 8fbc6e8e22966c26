format: 1
provider: nvidia
gpu: a100-sxm-80gb
gpus: 8
network: {kind: infiniband, gbps_per_node: 1600, nics: 8, gpudirect: true}
host_memory_gib: 2048
vcpus: 256
sources:
  - "mlcommons/training_results_v2.0:NVIDIA/systems/dgxa100_n8_ngc22.04_pytorch.json"
  - "https://github.com/NVIDIA/nccl/issues/1505"
