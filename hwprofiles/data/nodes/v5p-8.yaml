format: 1
provider: gcp
gpu: tpu-v5p
gpus: 4
network: {kind: dcn, gbps_per_node: 200}
host_memory_gib: 448
vcpus: 208
price:
  usd_per_hour: 16.8
  date: 2024-12-23
  spot_usd_per_hour: 9.66
  spot_date: 2024-12-23
  region: us-east5
sources:
  - "Cyclenerd/google-cloud-pricing-cost-calculator:tools/machinetypes.csv@dac3128"
  - "dstackai/gpuhunt:src/gpuhunt/resources/tpu_pricing.json@b707e74"
  - "https://docs.cloud.google.com/tpu/docs/tpu7x"
