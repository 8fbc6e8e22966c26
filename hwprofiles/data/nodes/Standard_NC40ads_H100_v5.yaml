format: 1
provider: azure
gpu: h100-nvl
gpus: 1
network: {kind: ethernet, gbps_per_node: 40, nics: 1, gpudirect: false}
host_memory_gib: 320
vcpus: 40
price:
  usd_per_hour: 6.98
  date: 2026-06-18
  region: eastus
sources:
  - "MicrosoftDocs/azure-compute-docs:articles/virtual-machines/sizes/gpu-accelerated/ncadsh100v5-series.md"
  - "Azure/karpenter-provider-azure:pkg/providers/pricing/zz_generated.pricing.go"
