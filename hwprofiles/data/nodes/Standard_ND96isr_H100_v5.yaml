format: 1
provider: azure
gpu: h100-sxm
gpus: 8
network: {kind: infiniband, gbps_per_node: 3200, nics: 8, gpudirect: true}
host_memory_gib: 1900
vcpus: 96
price:
  usd_per_hour: 98.32
  date: 2026-06-18
  spot_usd_per_hour: [18.17, 18.17]
  spot_date: 2026-10-18
  region: eastus
guessed: [price.spot_usd_per_hour]
sources:
  - "https://glennklockwood.com/garden/nodes/azure-nd-h100-v5"
  - "Azure/karpenter-provider-azure:pkg/providers/pricing/zz_generated.pricing.go"
  - "Azure/azurehpc-health-checks:conf"
