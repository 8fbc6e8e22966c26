format: 1
provider: databricks
gpu: h100-sxm
gpus: 8
network: {kind: efa, gbps_per_node: 3200, nics: 32, gpudirect: true}
host_memory_gib: 2048
vcpus: 192
guessed: [gpu, intra_node, network, host_memory_gib, vcpus]
sources:
  - "https://databricks.github.io/sdk-js/api/variables/_databricks_sdk-jobs.v2.ComputeSpec_AcceleratorType.html"
