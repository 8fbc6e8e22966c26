format: 1
provider: aws
gpu: trainium1
gpus: 16
network: {kind: efa, gbps_per_node: 800, nics: 8}
host_memory_gib: 512
vcpus: 128
price:
  usd_per_hour: 21.5
  date: 2026-07-20
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
