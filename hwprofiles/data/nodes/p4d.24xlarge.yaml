format: 1
provider: aws
gpu: a100-sxm-40gb
gpus: 8
network: {kind: efa, gbps_per_node: 400, nics: 4, gpudirect: true, latency_us: 60}  # latency: the smallest two-node all-reduce takes 164-179 us
host_memory_gib: 1152
vcpus: 96
price:
  usd_per_hour: 21.957642
  date: 2026-07-20
  spot_usd_per_hour: [6.289, 14.1051]
  spot_date: undated
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go"
  - "skypilot-org/skypilot-catalog:catalogs/v8/aws/vms.csv@e385a0d"
  - "aws/aws-ofi-nccl:src/platform-aws.cpp"
  - "stas00/ml-engineering:network/README.md"
