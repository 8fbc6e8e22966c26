format: 1
provider: aws
gpu: rtx-pro-6000
gpus: 2
intra_node: {kind: pcie, p2p: false}
network: {kind: efa, gbps_per_node: 400, nics: 1, gpudirect: false}
host_memory_gib: 512
vcpus: 48
price:
  usd_per_hour: 8.28608
  date: 2026-07-20
  region: us-east-1
guessed: [intra_node]
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go@1d927085d"
