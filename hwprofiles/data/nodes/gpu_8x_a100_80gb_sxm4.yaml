format: 1
provider: lambda
gpu: a100-sxm-80gb
gpus: 8
network: {kind: ethernet, gbps_per_node: 25, nics: 1, gpudirect: false}
host_memory_gib: 1800
vcpus: 240
price:
  usd_per_hour: 14.32
  date: undated
  region: us-east-1
guessed: [network]
sources:
  - "skypilot-org/skypilot-catalog:catalogs/v8/lambda/vms.csv@95eaf48"
