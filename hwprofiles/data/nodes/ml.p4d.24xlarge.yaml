format: 1
provider: sagemaker
gpu: a100-sxm-40gb
gpus: 8
intra_node: {kind: pcie, p2p: false}
network: {kind: efa, gbps_per_node: 400, nics: 4, gpudirect: false}
host_memory_gib: 1152
vcpus: 96
price:
  usd_per_hour: 25.25
  date: undated
note: The price is a notebook's, second-hand and undated.
guessed: [intra_node, price.usd_per_hour]
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "a public lesson on SageMaker (repository unnamed)"
