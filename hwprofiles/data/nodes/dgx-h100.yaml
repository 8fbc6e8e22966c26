format: 1
provider: nvidia
gpu: h100-sxm
gpus: 8
network: {kind: infiniband, gbps_per_node: 3200, nics: 8, gpudirect: true}
host_memory_gib: 2048
vcpus: 224
guessed: [network.gpudirect]
sources:
  - "mlcommons/training_results_v3.0:NVIDIA/systems/dgxh100_n8_ngc23.04_pytorch.json"
