title: DCN
efficiency: 0.7  # an estimate; no run waits for it long enough to tell
latency_us: 100  # an estimate, for traffic that goes through the hosts
# Taken to be as InfiniBand's, for NCCL's three protocols.
ring_hop_us: [2.7, 4, 14]
tree_hop_us: [5, 8.5, 14]
