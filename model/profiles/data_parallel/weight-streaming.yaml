# Cerebras's weight streaming: MemoryX holds and updates the weights, and SwarmX broadcasts them and sums gradients.
master: copy
gradients: fresh
reduce_dtype: fp32
overlap: true
prefetch: 1
hook_us: 0
