title: PCIe
shape: bus
efficiency: 0.636  # fitted to collective timings
most_gb_s: 16  # for all GPUs of a node, through host memory: 4 A10G reach 3.1 each, 4 L40S 5.2, 8 L40S 1.4
latency_us: 4.65  # fitted to collective timings
# For NCCL's LL, LL128 and Simple protocols (NVIDIA/nccl:src/graph/tuning.cc).
ring_hop_us: [1, 2.5, 5.7]
tree_hop_us: [1, 1.9, 4]
