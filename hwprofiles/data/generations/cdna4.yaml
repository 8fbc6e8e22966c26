# MI355X.
extends: cdna
scales_blocks: true
