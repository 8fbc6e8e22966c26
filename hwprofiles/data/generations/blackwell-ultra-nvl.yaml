# GB300.
extends: blackwell-ultra
# Fitted to the accelerators' runs.
sustained: 1
attention_efficiency: {flash2: 0.26, flash3: 0.897}
fp8_efficiency: 0.842
