format: 1
provider: aws
gpu: l40s
gpus: 1
network: {kind: ethernet, gbps_per_node: 2.5, nics: 1, gpudirect: false}
host_memory_gib: 32
vcpus: 4
price:
  usd_per_hour: 1.861
  date: 2026-07-20
  region: us-east-1
note: The network rate is the baseline; the instance bursts above it for a while.
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
