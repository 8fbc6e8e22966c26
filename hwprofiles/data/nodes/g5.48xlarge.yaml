format: 1
provider: aws
gpu: a10g
gpus: 8
intra_node: {kind: pcie, p2p: false}
network: {kind: efa, gbps_per_node: 100, nics: 1, gpudirect: false}
host_memory_gib: 768
vcpus: 192
price:
  usd_per_hour: 16.288
  date: 2026-07-20
  spot_usd_per_hour: [4.3302, 5.8705]
  spot_date: undated
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go"
  - "skypilot-org/skypilot-catalog:catalogs/v8/aws/vms.csv@e385a0d"
  - "aws/aws-ofi-nccl:src/platform-aws.cpp"
  - "aws/aws-ofi-nccl:topology/g5.48xl-topo.xml"
  - "https://github.com/NVIDIA/nccl/issues/1298"
  - "https://github.com/aws/aws-ofi-nccl/issues/547"
