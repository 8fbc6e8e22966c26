# Every fitted constant. Each entry of `each` is one number; an inner list shares its number. A prior comes from a
# data sheet, a paper or a round guess, and never from an earlier fit.
benchmarks:
  - {constant: gemm_efficiency, prior: 0.75, in: gpus, each: [[a100-sxm-80gb, a100-sxm-40gb, a800], a40, b200, [h100-sxm, h800], h200-sxm, l40s]}
  - {constant: fp8_efficiency, prior: 0.8, in: generations, each: [common]}
  - {constant: fp32_efficiency, prior: 0.7, in: generations, each: [common, [ada, ampere-rtx, blackwell-rtx], turing]}
  - {constant: half_speed_tile, prior: 40, in: generations, each: [common]}
  - {constant: tile_ramp_bytes, prior: 256, in: generations, each: [common]}
  - {constant: wave_loss, prior: 0.5, in: generations, each: [common]}
  - {constant: kernel_overhead_us, prior: 3, in: generations, each: [common, [ada, hopper, blackwell, blackwell-rtx]]}
  - {constant: flash2, prior: 0.7, in: generations, each: [[ampere, ampere-rtx], [ada, blackwell-rtx]]}
  - {constant: flash2, prior: 0.45, in: generations, each: [hopper]}
  - {constant: flash3, prior: 0.8, in: generations, each: [hopper, blackwell]}
  - {constant: half_speed_keys, prior: 256, in: generations, each: [common]}
  - {constant: head_size_exponent, prior: 0.2, in: generations, each: [common]}
  - {constant: intra_node_efficiency, prior: 0.8, in: fabrics, each: [nvswitch, nvlink, pcie]}
  - {constant: intra_node_latency_us, prior: 2, in: fabrics, each: [[nvswitch, nvlink, pcie]]}
  - {constant: nvls_efficiency, prior: 0.6, in: generations, each: [hopper, blackwell]}
  - {constant: network_efficiency, prior: 0.85, in: fabrics, each: [infiniband, efa, roce, tcpx, tcpxo]}
  - {constant: network_latency_us, prior: 2, in: fabrics, each: [[infiniband, roce]]}
  - {constant: network_latency_us, prior: 40, in: fabrics, each: [efa, tcpx, tcpxo, ethernet]}
  - {constant: network_most_gb_s, prior: 4, in: fabrics, each: [ethernet]}
# A constant that is in both lists takes its value from the runs.
runs:
  - {constant: sustained, prior: 0.9, in: generations, each: [ampere, hopper, blackwell, cdna]}
  - {constant: gemm_efficiency, prior: 0.77, in: gpus, each: [a100-pcie-80gb]}
  - {constant: fp8_efficiency, prior: 0.8, in: generations, each: [hopper, blackwell]}
  - {constant: fp32_efficiency, prior: 0.45, in: generations, each: [[ada, ampere-rtx, blackwell-rtx]]}
  - {constant: kernel_overhead_us, prior: 4, in: generations, each: [common, [ada, hopper, blackwell, blackwell-rtx]]}
  - {constant: straggler_spread, prior: 0.015, in: generations, each: [common]}
  - {constant: most_drag, prior: 0.15, in: generations, each: [common]}
  - {constant: flash1, prior: 0.35, in: generations, each: [[ampere, ampere-rtx]]}
  - {constant: flash1, prior: 0.25, in: generations, each: [hopper]}
  - {constant: flash3, prior: 0.8, in: generations, each: [blackwell]}
  - {constant: all_to_all_efficiency, prior: 0.8, in: fabrics, each: [[infiniband, efa, roce, tcpx, tcpxo, ethernet]]}
  - {constant: pointwise_efficiency, prior: 0.85, in: frameworks, each: [transformers, [trl, llamafactory], [pytorch, torchtitan, automodel], megatron, megatron-legacy, nanotron]}
  - {constant: launch_us, prior: 18, in: frameworks, each: [[transformers, automodel], [pytorch, torchtitan], megatron, megatron-legacy, nanotron]}
  - {constant: routing_us, prior: 1000, in: frameworks, each: [[transformers, automodel, pytorch, torchtitan], [megatron, megatron-legacy]]}
  - {constant: hook_us, prior: 250, in: data_parallel, each: [deepspeed-zero3]}
  - {constant: collective_launch_us, prior: 100, in: frameworks, each: [[transformers, automodel, pytorch, torchtitan, megatron], megatron-legacy, nanotron]}
  - {constant: step_overhead_ms, prior: 8, in: frameworks, each: [[transformers, automodel], [torchtitan, megatron, megatron-legacy, nanotron]]}
  - {constant: step_overhead_ms, prior: 3, in: frameworks, each: [pytorch]}
  - {constant: fragmentation, prior: 0.15, in: frameworks, each: [[transformers, automodel], [pytorch, torchtitan], megatron, megatron-legacy, nanotron]}
  - {constant: saved_fragmentation, prior: 0.05, in: frameworks, each: [[pytorch, torchtitan], [megatron, megatron-legacy], nanotron]}
  - {constant: recorded_share, prior: 0.3, in: frameworks, each: [nanotron]}
  - {constant: caching, prior: 0.05, in: frameworks, each: [[transformers, automodel], pytorch, torchtitan, [megatron, megatron-legacy], nanotron]}
# These are fitted to the other accelerators' runs alone. No benchmark stands behind their priors, so each has a `doubt`,
# the standard deviation of its logarithm, in place of the narrower one of a known part.
accelerators:
  - {constant: sustained, prior: 0.8, doubt: 0.3, in: generations, each: [blackwell-nvl, blackwell-ultra, blackwell-ultra-nvl]}
  - {constant: gemm_efficiency, prior: 0.75, doubt: 0.3, in: gpus, each: [tpu-v4, tpu-v5e, tpu-v5p, tpu-v6e, tpu7x, gaudi2]}
  - {constant: gemm_efficiency, prior: 0.5, doubt: 0.5, in: gpus, each: [[trainium1, trainium2, trainium3], gaudi3]}
  - {constant: gemm_efficiency, prior: 0.06, doubt: 1, in: gpus, each: [[cs-2, cs-3]]}
  - {constant: gemm_efficiency, prior: 0.3, doubt: 1, in: gpus, each: [bow-ipu]}
  - {constant: flash2, prior: 0.6, doubt: 0.3, in: generations, each: [tpu, tpu-256, trainium, gaudi]}
  - {constant: flash3, prior: 0.9, in: generations, each: [[blackwell-ultra, blackwell-ultra-nvl]]}
  - {constant: fp8_efficiency, prior: 0.8, in: generations, each: [tpu-256, gaudi, [blackwell-ultra, blackwell-ultra-nvl]]}
  - {constant: grouped_efficiency, prior: 0.7, doubt: 0.5, in: generations, each: [tpu, tpu-256]}
  - {constant: memory_efficiency, prior: 0.7, doubt: 0.3, in: generations, each: [gaudi, trainium]}
  - {constant: intra_node_efficiency, prior: 0.8, in: fabrics, each: [ici, [neuronlink, neuronswitch]]}
