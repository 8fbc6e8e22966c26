format: 1
provider: azure
gpu: h100-nvl
gpus: 2
intra_node: {kind: nvlink, gb_s: 300, island: 2, p2p: true}
network: {kind: ethernet, gbps_per_node: 80, nics: 1, gpudirect: false}
host_memory_gib: 640
vcpus: 80
price:
  usd_per_hour: 13.96
  date: 2026-06-18
  region: eastus
sources:
  - "MicrosoftDocs/azure-compute-docs:articles/virtual-machines/sizes/gpu-accelerated/ncadsh100v5-series.md"
  - "Azure/karpenter-provider-azure:pkg/providers/pricing/zz_generated.pricing.go"
  - "Azure/azurehpc-health-checks:conf"
