format: 1
provider: aws
gpu: l40s
gpus: 8
intra_node: {kind: pcie, p2p: false}
network: {kind: efa, gbps_per_node: 400, nics: 4, gpudirect: false}
host_memory_gib: 1536
vcpus: 192
price:
  usd_per_hour: 30.13118
  date: 2026-07-20
  region: us-east-1
guessed: [intra_node]
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go"
  - "https://github.com/aws/aws-ofi-nccl/issues/547"
