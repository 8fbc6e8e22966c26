format: 1
provider: gcp
gpu: h200-sxm
gpus: 8
network: {kind: roce, gbps_per_node: 3200, nics: 8, gpudirect: true}
host_memory_gib: 2952
vcpus: 224
price:
  usd_per_hour: 84.81
  date: undated
  region: us-central1
guessed: [price.usd_per_hour]
sources:
  - "Cyclenerd/google-cloud-pricing-cost-calculator:tools/machinetyperegion.csv"
  - "skypilot-org/skypilot:examples/gcp_gpu_direct_tcpx/README.md"
  - "https://cloud.google.com/compute/docs/gpus/gpu-network-bandwidth"
