format: 1
provider: azure
gpu: a100-sxm-80gb
gpus: 8
network: {kind: infiniband, gbps_per_node: 1600, nics: 8, gpudirect: true}
host_memory_gib: 1900
vcpus: 96
price:
  usd_per_hour: 32.77
  date: 2026-06-18
  region: eastus
sources:
  - "MicrosoftDocs/azure-compute-docs:articles/virtual-machines/sizes/gpu-accelerated/includes/ndma100v4-series-specs.md"
  - "Azure/karpenter-provider-azure:pkg/providers/pricing/zz_generated.pricing.go"
  - "Azure/azurehpc-health-checks:conf"
