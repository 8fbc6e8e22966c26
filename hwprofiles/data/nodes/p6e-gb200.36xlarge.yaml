format: 1
provider: aws
gpu: gb200
gpus: 4
network: {kind: efa, gbps_per_node: 3200}
sources:
  - "aws/karpenter-provider-aws:pkg/providers/instancetype/zz_generated.bandwidth.go@1d927085d"
  - "stas00/ml-engineering:network/README.md@744d01e"
  - "https://docs.aws.amazon.com/de_de/AWSEC2/latest/UserGuide/capacity-blocks-how.html"
