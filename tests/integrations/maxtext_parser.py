"""Hands launch/maxtext.yml to MaxText, whose Python is not that of the other tools."""

import json
from pathlib import Path

from maxtext.configs import pyconfig

config = pyconfig.initialize(
    ["train", "launch/maxtext.yml", "skip_jax_distributed_system=true", "base_output_directory=out"]
)
axes = {name: size for name, size in zip(config.mesh_axes, config.ici_parallelism, strict=True) if size > 1}
Path("understood.json").write_text(json.dumps({"batch": config.global_batch_size_to_train_on, "axes": axes}))
