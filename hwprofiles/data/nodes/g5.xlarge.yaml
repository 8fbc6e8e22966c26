format: 1
provider: aws
gpu: a10g
gpus: 1
network: {kind: ethernet, gbps_per_node: 2.5, nics: 1, gpudirect: false}
host_memory_gib: 16
vcpus: 4
price:
  usd_per_hour: 1.006
  date: 2026-07-20
  spot_usd_per_hour: [0.4591, 0.507]
  spot_date: undated
  region: us-east-1
note: The network rate is the baseline; the instance bursts above it for a while.
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go"
  - "skypilot-org/skypilot-catalog:catalogs/v8/aws/vms.csv@e385a0d"
