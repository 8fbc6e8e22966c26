title: NVLink
shape: mesh
efficiency: 0.899  # fitted to collective timings
latency_us: 4.65  # fitted to collective timings
# For NCCL's LL, LL128 and Simple protocols (NVIDIA/nccl:src/graph/tuning.cc).
ring_hop_us: [0.6, 1.9, 3.4]
tree_hop_us: [0.6, 1.25, 4]
