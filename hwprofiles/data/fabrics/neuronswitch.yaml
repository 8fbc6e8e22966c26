title: NeuronSwitch
efficiency: 0.802  # as NeuronLink's
latency_us: 15  # an estimate
# Taken to be as NVLink's, for NCCL's three protocols.
ring_hop_us: [0.6, 1.9, 3.4]
tree_hop_us: [0.6, 1.25, 4]
