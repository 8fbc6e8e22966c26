format: 1
provider: coreweave
gpu: h100-sxm
gpus: 8
network: {kind: infiniband, gbps_per_node: 3200, nics: 8, gpudirect: true}
host_memory_gib: 2048
vcpus: 128
price:
  usd_per_hour: 49.24
  date: 2026-09-20
  spot_usd_per_hour: [19.71, 19.71]
  spot_date: 2026-09-20
guessed: [network]
sources:
  - "coreweave/nccl-tests:README.md"
  - "api-evangelist/coreweave:plans/coreweave-plans-pricing.yml@27bcc25 (quoting https://www.coreweave.com/pricing)"
  - "kubernetes/autoscaler:cluster-autoscaler/cloudprovider/coreweave/coreweave_instance_types.go"
