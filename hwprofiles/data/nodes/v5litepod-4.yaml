format: 1
provider: gcp
gpu: tpu-v5e
gpus: 4
network: {kind: dcn, gbps_per_node: 100}
host_memory_gib: 192
vcpus: 112
price:
  usd_per_hour: 4.8
  date: 2024-12-23
  spot_usd_per_hour: 2.4
  spot_date: 2024-12-23
  region: us-east5
sources:
  - "Cyclenerd/google-cloud-pricing-cost-calculator:tools/machinetypes.csv@dac3128"
  - "dstackai/gpuhunt:src/gpuhunt/resources/tpu_pricing.json@b707e74"
