"""It stands for a user's own script."""

import os

print(os.environ["MESHPLAN_MICRO_BATCH"])
