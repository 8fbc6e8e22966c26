format: 1
provider: aws
gpu: rtx-pro-6000
gpus: 1
network: {kind: ethernet, gbps_per_node: 50, nics: 1, gpudirect: false}
host_memory_gib: 128
vcpus: 16
price:
  usd_per_hour: 3.99816
  date: 2026-07-20
  region: us-east-1
note: The network rate is the baseline; the instance bursts above it for a while.
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
