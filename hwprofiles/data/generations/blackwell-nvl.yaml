# GB200, whose liquid-cooled rack has a higher power limit.
extends: blackwell
sustained: 0.83  # fitted to the accelerators' runs
