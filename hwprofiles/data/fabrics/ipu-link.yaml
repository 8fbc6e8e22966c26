title: IPU-Link
efficiency: 0.8  # an estimate
latency_us: 5  # an estimate
# Taken to be as NVLink's, for NCCL's three protocols.
ring_hop_us: [0.6, 1.9, 3.4]
tree_hop_us: [0.6, 1.25, 4]
