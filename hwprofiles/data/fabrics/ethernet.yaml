title: Ethernet
efficiency: 0.8  # what TCP and its headers leave of a slow link
latency_us: 249  # fitted to collective timings
most_gb_s: 4.62  # fitted to collective timings
all_to_all_efficiency: 0.798  # fitted to the reference runs, as one figure for all networks
# For NCCL's LL, LL128 and Simple protocols (NVIDIA/nccl:src/graph/tuning.cc).
ring_hop_us: [2.7, 4, 14]
tree_hop_us: [5, 8.5, 14]
