# Whole weights under a compiler, which reduces the gradients after the last micro-batch.
master: copy
gradients: buffer
reduce_dtype: fp32
overlap: false
hook_us: 0
