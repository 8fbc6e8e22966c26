format: 1
provider: azure
gpu: h200-sxm
gpus: 8
network: {kind: infiniband, gbps_per_node: 3200, nics: 8, gpudirect: true}
host_memory_gib: 1850
vcpus: 96
price:
  usd_per_hour: 84.8
  date: 2026-06-18
  region: eastus2
sources:
  - "MicrosoftDocs/azure-compute-docs (ND H200 v5 size page)"
  - "Azure/karpenter-provider-azure:pkg/providers/pricing/zz_generated.pricing.go"
  - "Azure/azurehpc-health-checks:conf"
