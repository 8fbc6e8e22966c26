# B300.
extends: blackwell
compute_capability: 103
# flash3 is fitted to the accelerators' runs. These chips take exponentials twice as fast.
attention_efficiency: {flash2: 0.26, flash3: 0.897}
fp8_efficiency: 0.842  # fitted to the accelerators' runs
sustained: 0.712  # fitted to the accelerators' runs
