format: 1
provider: aws
gpu: h100-sxm
gpus: 8
network: {kind: efa, gbps_per_node: 3200, nics: 32, gpudirect: true}
host_memory_gib: 2048
vcpus: 192
price:
  usd_per_hour: 55.04
  date: 2026-07-20
  spot_usd_per_hour: [14.246, 55.04]
  spot_date: undated
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go"
  - "skypilot-org/skypilot-catalog:catalogs/v8/aws/vms.csv@e385a0d"
  - "aws/aws-ofi-nccl:src/platform-aws.cpp"
  - "stas00/ml-engineering:network/README.md"
