title: SwarmX
efficiency: 0.8  # an estimate
latency_us: 20  # an estimate
# Taken to be as InfiniBand's, for NCCL's three protocols.
ring_hop_us: [2.7, 4, 14]
tree_hop_us: [5, 8.5, 14]
