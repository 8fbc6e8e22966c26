"""Plans distributed training: which layout, whether it fits, how long it takes and what it costs.

Each command has a function. A job is the path of a job file, or a dict of the same form, and keyword arguments are the
command's flags. Results are the command line's JSON.
"""

from importlib.metadata import version

from ._commands import (
    calibrate,
    compare,
    completion,
    doctor,
    dry_run,
    estimate,
    explain,
    export,
    import_,
    list_,
    plan,
    run,
    scale,
    schema,
    send,
    sweep,
    validate,
)
from ._flags import Job, JobFlags
from ._process import PROGRAM, InputError, MeshplanError
from ._results import Records, Result

__all__ = [
    "PROGRAM",
    "InputError",
    "Job",
    "JobFlags",
    "MeshplanError",
    "Records",
    "Result",
    "calibrate",
    "compare",
    "completion",
    "doctor",
    "dry_run",
    "estimate",
    "explain",
    "export",
    "import_",
    "list_",
    "plan",
    "run",
    "scale",
    "schema",
    "send",
    "sweep",
    "validate",
]
__version__ = version("meshplan")

# It is left out of `__all__`, where it would hide the built-in.
list = list_
