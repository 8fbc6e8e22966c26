title: ICI
shape: torus
efficiency: 0.821  # fitted to the accelerators' runs
latency_us: 5  # an estimate
# A hop takes about a microsecond (jax-ml/scaling-book:tpus.md).
ring_hop_us: [1, 1, 1]
tree_hop_us: [1, 1, 1]
