format: 1
provider: gcp
gpu: a100-sxm-80gb
gpus: 8
network: {kind: ethernet, gbps_per_node: 100, nics: 1, gpudirect: false}
host_memory_gib: 1360
vcpus: 96
price:
  usd_per_hour: 40.5504
  date: 2026-07-30
  spot_usd_per_hour: [22.0764, 22.0764]
  spot_date: 2026-07-30
  region: us-central1
guessed: [intra_node]
sources:
  - "Cyclenerd/google-cloud-pricing-cost-calculator:pricing.yml@fd66b26"
  - "Cyclenerd/google-cloud-pricing-cost-calculator:tools/machinetyperegion.csv"
  - "https://cloud.google.com/compute/docs/gpus/gpu-network-bandwidth"
