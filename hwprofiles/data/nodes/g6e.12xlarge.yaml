format: 1
provider: aws
gpu: l40s
gpus: 4
intra_node: {kind: pcie, p2p: false}
network: {kind: efa, gbps_per_node: 100, nics: 1, gpudirect: false}
host_memory_gib: 384
vcpus: 48
price:
  usd_per_hour: 10.49264
  date: 2026-07-20
  region: us-east-1
guessed: [intra_node]
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go"
  - "https://github.com/aws/aws-ofi-nccl/issues/547"
