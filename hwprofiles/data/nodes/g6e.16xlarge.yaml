format: 1
provider: aws
gpu: l40s
gpus: 1
network: {kind: efa, gbps_per_node: 35, nics: 1, gpudirect: false}
host_memory_gib: 512
vcpus: 64
price:
  usd_per_hour: 7.57719
  date: 2026-07-20
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
