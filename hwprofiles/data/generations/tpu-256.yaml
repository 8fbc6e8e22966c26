# TPU v6e and TPU7x, whose matrix units are twice as wide.
extends: tpu
matrix_tile: 256
# Fitted to the accelerators' runs.
attention_efficiency: {flash2: 0.794}
fp8_efficiency: 0.808
grouped_efficiency: 0.381
