format: 1
provider: gcp
gpu: tpu7x
gpus: 4
network: {kind: dcn, gbps_per_node: 400}
host_memory_gib: 960
vcpus: 224
sources:
  - "Cyclenerd/google-cloud-pricing-cost-calculator:tools/machinetypes.csv@dac3128"
  - "https://docs.cloud.google.com/tpu/docs/tpu7x"
