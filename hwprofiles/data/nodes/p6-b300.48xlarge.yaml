format: 1
provider: aws
gpu: b300
gpus: 8
network: {kind: efa, gbps_per_node: 6400, nics: 16}
host_memory_gib: 4096
vcpus: 192
price:
  usd_per_hour: 142.416
  date: 2026-07-20
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
