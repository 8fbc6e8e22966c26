format: 1
provider: gcp
gpu: h100-sxm
gpus: 8
network: {kind: tcpx, gbps_per_node: 800, nics: 4, gpudirect: true}
host_memory_gib: 1872
vcpus: 208
price:
  usd_per_hour: 88.49
  date: 2026-07-30
  spot_usd_per_hour: [50.6095, 50.6095]
  spot_date: 2026-07-30
  region: us-central1
sources:
  - "Cyclenerd/google-cloud-pricing-cost-calculator:pricing.yml@fd66b26"
  - "Cyclenerd/google-cloud-pricing-cost-calculator:tools/machinetyperegion.csv"
  - "stas00/ml-engineering:network/README.md"
  - "dstackai/dstack:mkdocs/docs/examples/clusters/gcp.md"
