format: 1
provider: aws
gpu: a10g
gpus: 1
network: {kind: efa, gbps_per_node: 25, nics: 1, gpudirect: false}
host_memory_gib: 128
vcpus: 32
price:
  usd_per_hour: 2.448
  date: 2026-07-20
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
