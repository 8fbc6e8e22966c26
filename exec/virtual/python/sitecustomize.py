"""Starts the virtual GPU's Python part in every interpreter under `meshplan dry-run`."""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path

import meshplan_virtual

meshplan_virtual.start()

# This file hides any other of its name.
_others = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", _others)
if _hidden is not None and _hidden.loader is not None:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))
