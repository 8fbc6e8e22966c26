"""Results, which are plain dicts and lists that a notebook can show."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_MOST_ROWS = 100


def _table(rows: Iterable[Iterable[str]]) -> str:
    return "<table>{}</table>".format("".join("<tr>{}</tr>".format("".join(row)) for row in rows))


def _cell(tag: str, value: object) -> str:
    return f'<{tag} style="text-align:left">{to_html(value)}</{tag}>'


def to_html(value: object) -> str:
    """A dict is a table of two columns, and a list of dicts a table with a column for each key."""
    if isinstance(value, Mapping):
        return _table((_cell("th", key), _cell("td", each)) for key, each in value.items() if key != "schema")
    if not isinstance(value, list):
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        return "" if value is None else html.escape(str(value))
    shown = value[:_MOST_ROWS]
    rest = f"<p>and {len(value) - len(shown):,} more</p>" if len(value) > len(shown) else ""
    if not shown or not all(isinstance(each, Mapping) for each in shown):
        return ("<br>" if any(isinstance(each, str) for each in shown) else ", ").join(map(to_html, shown)) + rest
    keys = dict.fromkeys(key for row in shown for key in row)
    heading = [_cell("th", key) for key in keys]
    return _table([heading, *([_cell("td", row.get(key)) for key in keys] for row in shown)]) + rest


def paragraphs(lines: Iterable[str | None]) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in lines if line)


class Result(dict[str, Any]):
    """The command's JSON. A notebook shows it as tables, and a plan with its charts."""

    _html = ""

    def _repr_html_(self) -> str:
        return self._html or to_html(self)


class Records(list[dict[str, Any]]):
    """Flat rows with the same keys, as `pandas.DataFrame` takes them. `result` is the command's whole JSON."""

    def __init__(self, rows: Iterable[dict[str, Any]], result: Result, remarks: Sequence[str] = ()) -> None:
        super().__init__(rows)
        self.result = result
        self._remarks = remarks

    def _repr_html_(self) -> str:
        columns = {key for row in self for key, value in row.items() if value is not None}
        rows = [{key: value for key, value in row.items() if key in columns} for row in self]
        return to_html(rows) + paragraphs(self._remarks)


# Each column's keys in the JSON of `estimate`. The last one names the column.
_COLUMNS = [
    ("job", "cluster", "node"),
    ("job", "cluster", "gpus"),
    ("job", "training", "framework"),
    ("job", "layout", "strategy"),
    ("dp",),
    *(("job", "layout", key) for key in ("tp", "pp", "cp", "ep", "micro_batch", "recompute", "offload")),
    ("fits",),
    ("fit_probability",),
    ("memory", "needed_gib"),
    ("step_seconds",),
    ("tokens_per_second",),
    ("mfu",),
    ("run", "hours"),
    ("run", "usd"),
]


def figures_of(forecast: Mapping[str, Any] | None) -> dict[str, Any]:
    """What a forecast adds to a record. Without one nothing fits, and the other figures are None."""
    record = {}
    for keys in _COLUMNS:
        value: Any = forecast
        for key in keys:
            value = (value or {}).get(key)
        record[keys[-1]] = value
    return record | {"fits": bool(record["fits"])}
