extends: transformers
covers: optimum-habana
timed_in_runs: true
runs_on_gpus: false
methods: [full, lora]
precisions: [fp32, bf16-mixed, bf16, fp8]
attention: flash2  # FusedSDPA, with --use_flash_attention
masks_padding: false
batching: max-length  # lazy mode compiles a graph for each shape
searches: []
kernels_from: ""
kernels_for: []
unfused: []
saved_fragmentation: 0
# In lazy mode the step is compiled: it is fused, the host launches nothing, and no allocator caches.
whole_graph: true
fused_kernels: true
pointwise_efficiency: 1
launch_us: 0
collective_launch_us: 0
micro_batch_overhead_ms: 0
step_overhead_ms: 2  # an estimate
fragmentation: 0
caching: 0
