format: 1
provider: databricks
gpu: a10
gpus: 1
network: {kind: ethernet, gbps_per_node: 25, nics: 1, gpudirect: false}
host_memory_gib: 64
vcpus: 16
note: Databricks says A10, but an AWS workspace reports the slower A10G, so check the device name.
guessed: [network, host_memory_gib, vcpus]
sources:
  - "https://databricks.github.io/sdk-js/api/variables/_databricks_sdk-jobs.v2.ComputeSpec_AcceleratorType.html"
  - "a device listing from us-east-1 in a public GitHub file (repository unnamed)"
