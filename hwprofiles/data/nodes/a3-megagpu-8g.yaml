format: 1
provider: gcp
gpu: h100-sxm
gpus: 8
network: {kind: tcpxo, gbps_per_node: 1600, nics: 8, gpudirect: true}
host_memory_gib: 1872
vcpus: 208
price:
  usd_per_hour: 93.4
  date: undated
  region: us-central1
guessed: [price.usd_per_hour]
sources:
  - "Cyclenerd/google-cloud-pricing-cost-calculator:tools/machinetyperegion.csv"
  - "stas00/ml-engineering:network/README.md"
  - "dstackai/dstack:mkdocs/docs/examples/clusters/gcp.md"
