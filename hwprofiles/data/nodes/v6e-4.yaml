format: 1
provider: gcp
gpu: tpu-v6e
gpus: 4
network: {kind: dcn, gbps_per_node: 400}
host_memory_gib: 720
vcpus: 180
price:
  usd_per_hour: 10.8
  date: 2024-12-23
  spot_usd_per_hour: 7.56
  spot_date: 2024-12-23
  region: us-east5
sources:
  - "Cyclenerd/google-cloud-pricing-cost-calculator:tools/machinetypes.csv@dac3128"
  - "dstackai/gpuhunt:src/gpuhunt/resources/tpu_pricing.json@b707e74"
  - "https://docs.cloud.google.com/tpu/docs/tpu7x"
