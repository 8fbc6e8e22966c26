format: 1
provider: aws
gpu: a10g
gpus: 4
intra_node: {kind: pcie, p2p: false}
network: {kind: efa, gbps_per_node: 40, nics: 1, gpudirect: false}
host_memory_gib: 192
vcpus: 48
price:
  usd_per_hour: 5.672
  date: 2026-07-20
  spot_usd_per_hour: [1.9046, 2.4982]
  spot_date: undated
  region: us-east-1
sources:
  - "aws/karpenter-provider-aws:website/content/en/preview/reference/instance-types.md"
  - "aws/karpenter-provider-aws:pkg/providers/pricing/zz_generated.pricing_aws.go"
  - "skypilot-org/skypilot-catalog:catalogs/v8/aws/vms.csv@e385a0d"
  - "aws-samples/awsome-distributed-training:3.test_cases/23.SMHP-esm2/2.train_ddp.sh"
  - "https://github.com/ray-project/ray/issues/39471"
