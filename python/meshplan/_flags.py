"""Keyword arguments as the command line's flags."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypedDict, Union

from ._process import InputError

PathLike = Union[str, "os.PathLike[str]"]
Job = Union[PathLike, Mapping[str, Any]]
# A number, or text with a suffix such as "8k", "10B" or "2d".
Amount = Union[float, str]

# These flags are given once for each value. The others take their values between commas.
_REPEATED = {"set", "to", "var", "vary"}


class JobFlags(TypedDict, total=False):
    """The flags of every command that takes a job. `set` maps any dotted key to its value."""

    model: PathLike | None
    assume: str | None
    framework: str | None
    task: str | None
    seq_len: Amount | None
    lengths: PathLike | None
    global_batch: Amount | None
    tokens: Amount | None
    samples: Amount | None
    epochs: Amount | None
    method: str | None
    node: PathLike | None
    nodes: Amount | Iterable[int] | None
    gpus: Amount | None
    gpu: PathLike | None
    spot: bool | None
    prices: PathLike | None
    providers: Iterable[str] | None
    gpu_types: Iterable[str] | None
    max_nodes: Amount | None
    minimize: str | None
    deadline: Amount | None
    budget: Amount | None
    trials: Amount | None
    set: Mapping[str, object] | Iterable[str] | None


def _plain(value: object) -> object:
    """What JSON has no form for: paths, other mappings, and the numbers of NumPy and pandas."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"{value!r} cannot be part of a job. Use text, numbers, lists and dicts.")


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False)


def _word(value: object) -> str:
    return os.fspath(value) if isinstance(value, (str, os.PathLike)) else to_json(value)


def words_of(value: object) -> list[str]:
    """One word for a single value, and one for each of several."""
    if isinstance(value, Iterable) and not isinstance(value, (str, Mapping)):
        return [_word(each) for each in value]
    return [_word(value)]


def flag_words(**flags: object) -> list[str]:
    """`seq_len=4096` is `--seq-len=4096`, True is a bare flag, and a mapping gives `KEY=VALUE` for each key."""
    words = []
    for name, given in flags.items():
        value = list(given) if isinstance(given, Iterator) else given
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            spell = to_json if name == "set" else lambda each: ",".join(words_of(each))
            words += [f"{flag}={key}={spell(each)}" for key, each in value.items()]
        elif name == "nodes" and len(words_of(value)) > 1:
            # Between commas, 64 and 128 would be read as one number.
            words.append(f"--set=cluster.nodes=[{','.join(words_of(value))}]")
        elif value is True:
            words.append(flag)
        elif value is not None and value is not False:
            values = words_of(value)
            words += [f"{flag}={each}" for each in (values if name in _REPEATED else [",".join(values)])]
    return words


def file_words(files: Iterable[Job]) -> tuple[list[str], str]:
    """The files' names, and standard input, which carries the one that is a dict."""
    names, texts = [], []
    for file in files:
        if isinstance(file, Mapping):
            names.append("-")
            texts.append(to_json(file))
        else:
            name = os.fspath(file)
            names.append(f"./{name}" if name.startswith("-") else name)
    if len(texts) > 1:
        raise InputError("Only one of these can be a dict. Give the others as files.")
    return names, "".join(texts)
