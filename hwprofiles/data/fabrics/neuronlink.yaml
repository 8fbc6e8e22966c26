title: NeuronLink
shape: torus
efficiency: 0.802  # fitted to the accelerators' runs
latency_us: 15  # an estimate
# Taken to be as ICI's.
ring_hop_us: [1, 1, 1]
tree_hop_us: [1, 1, 1]
