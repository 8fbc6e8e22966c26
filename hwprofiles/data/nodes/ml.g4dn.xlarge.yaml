format: 1
provider: sagemaker
gpu: t4
gpus: 1
network: {kind: ethernet, gbps_per_node: 5, nics: 1, gpudirect: false}
host_memory_gib: 16
vcpus: 4
price:
  usd_per_hour: 0.74
  date: undated
note: The price is a notebook's, second-hand and undated.
guessed: [price.usd_per_hour]
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md@1d927085d"
  - "a public lesson on SageMaker (repository unnamed)"
