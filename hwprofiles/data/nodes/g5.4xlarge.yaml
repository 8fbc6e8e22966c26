format: 1
provider: aws
gpu: a10g
gpus: 1
network: {kind: ethernet, gbps_per_node: 10, nics: 1, gpudirect: false}
host_memory_gib: 64
vcpus: 16
price:
  usd_per_hour: 1.624
  date: 2026-07-20
  region: us-east-1
note: The network rate is the baseline; the instance bursts above it for a while.
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
