format: 1
provider: gcp
gpu: tpu-v4
gpus: 4
network: {kind: dcn, gbps_per_node: 200}
price:
  usd_per_hour: 12.88
  date: 2024-12-23
  region: us-central2
sources:
  - "AI-Hypercomputer/xpk:src/xpk/core/system_characteristics.py@367c8382"
  - "dstackai/gpuhunt:src/gpuhunt/resources/tpu_pricing.json@b707e74"
  - "jax-ml/scaling-book:tpus.md@0819a7d"
