# Trainium 3.
extends: trainium
scales_blocks: true
least_error: 0.3  # a judgement: no run was found
