format: 1
provider: azure
gpu: a100-pcie-80gb
gpus: 1
network: {kind: ethernet, gbps_per_node: 20, nics: 1, gpudirect: false}
host_memory_gib: 220
vcpus: 24
price:
  usd_per_hour: 3.673
  date: 2026-06-18
  region: eastus
sources:
  - "MicrosoftDocs/azure-compute-docs:articles/virtual-machines/sizes/gpu-accelerated/nca100v4-series.md"
  - "Azure/karpenter-provider-azure:pkg/providers/pricing/zz_generated.pricing.go"
