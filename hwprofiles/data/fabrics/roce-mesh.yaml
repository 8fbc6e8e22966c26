title: RoCE mesh
shape: mesh
efficiency: 0.85  # an estimate, of what RDMA leaves of a line rate
latency_us: 10  # an estimate
# Taken to be as NVLink's, for NCCL's three protocols.
ring_hop_us: [0.6, 1.9, 3.4]
tree_hop_us: [0.6, 1.25, 4]
