format: 1
provider: aws
gpu: rtx-pro-6000
gpus: 1
network: {kind: efa, gbps_per_node: 100, nics: 1, gpudirect: false}
host_memory_gib: 256
vcpus: 32
price:
  usd_per_hour: 5.26824
  date: 2026-07-20
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
