format: 1
provider: aws
gpu: h200-sxm
gpus: 8
network: {kind: efa, gbps_per_node: 3200, nics: 32, gpudirect: true}
host_memory_gib: 2048
vcpus: 192
price:
  spot_usd_per_hour: [17.4812, 20.3242]
  spot_date: undated
  region: us-east-2
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "skypilot-org/skypilot-catalog:catalogs/v8/aws/vms.csv@e385a0d"
  - "aws/aws-ofi-nccl:src/platform-aws.cpp"
  - "stas00/ml-engineering:network/README.md"
