format: 1
provider: aws
gpu: trainium1
gpus: 1
network: {kind: ethernet, gbps_per_node: 3.125, nics: 1}
host_memory_gib: 32
vcpus: 8
price:
  usd_per_hour: 1.34375
  date: 2026-07-20
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
