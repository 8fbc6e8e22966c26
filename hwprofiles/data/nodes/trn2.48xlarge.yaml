format: 1
provider: aws
gpu: trainium2
gpus: 16
network: {kind: efa, gbps_per_node: 3200, nics: 16}
host_memory_gib: 2048
vcpus: 192
price:
  usd_per_hour: 35.7608
  date: 2026-02
note: The price is a Capacity Block rate.
guessed: [price.usd_per_hour]
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "price second-hand, from public scripts (repositories unnamed)"
