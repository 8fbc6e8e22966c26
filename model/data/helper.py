"""What meshplan asks of the user's own Python: rows of a Parquet file, and token counts.

It reads one request from the file that its argument names, and prints one answer.
"""

from __future__ import annotations

import heapq
import json
import random
import re
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

# At most this much is decoded, from at most this many row groups, and about this much of it is handed on.
MOST_DECODED_BYTES = 512 << 20
MOST_DECODED_ROWS = 2_000_000
MOST_GROUPS = 64
MOST_WRITTEN_BYTES = 32 << 20
MOST_WRITTEN_ROWS = 100_000
BATCH_ROWS = 256
LARGEST_KEPT = 32


def is_list_of_numbers(kind: Any) -> bool:
    from pyarrow import types

    return hasattr(kind, "value_type") and not types.is_dictionary(kind) and types.is_integer(kind.value_type)


def counted(batch: Any) -> Any:
    """The batch with the length of each list of token ids in its place."""
    import pyarrow
    from pyarrow import compute

    columns = [compute.list_value_length(each) if is_list_of_numbers(each.type) else each for each in batch.columns]
    return pyarrow.RecordBatch.from_arrays(columns, batch.schema.names)


def sizes_in(column: Any) -> list[int]:
    """A figure for each row that grows with its tokens."""
    from pyarrow import compute, types

    if types.is_string(column.type) or types.is_large_string(column.type):
        column = compute.binary_length(column)
    if types.is_integer(column.type):
        return [size or 0 for size in column.to_pylist()]
    return [column.slice(row, 1).nbytes for row in range(len(column))]


def batches_of(file: Any, columns: list[str]) -> Iterator[tuple[Any, float]]:
    """Batches from row groups all over the file, each with the rows that one of its own stands for."""
    metadata = file.metadata
    groups = [index for index in range(metadata.num_row_groups) if metadata.row_group(index).num_rows]
    decoded = sum(metadata.row_group(index).total_byte_size for index in groups)
    is_small = decoded <= MOST_DECODED_BYTES and metadata.num_rows <= MOST_DECODED_ROWS
    count = len(groups) if is_small else min(len(groups), MOST_GROUPS)
    for index in range(count):
        part = groups[index * len(groups) // count : (index + 1) * len(groups) // count]
        group = metadata.row_group(part[len(part) // 2])
        wanted = group.num_rows
        if not is_small:
            affordable = min(MOST_DECODED_ROWS, MOST_DECODED_BYTES * group.num_rows // max(1, group.total_byte_size))
            wanted = min(wanted, max(1, affordable // count))
        weight = sum(metadata.row_group(each).num_rows for each in part) / wanted
        for batch in file.iter_batches(min(BATCH_ROWS, wanted), [part[len(part) // 2]], columns, use_threads=False):
            yield counted(batch.slice(0, wanted)), weight
            wanted -= len(batch)
            if wanted <= 0:
                break


def sample_parquet(request: dict[str, Any]) -> dict[str, Any]:
    """Writes a random sample and the largest rows to `output`, each a line of its weight and its cells."""
    from pyarrow import parquet

    file = parquet.ParquetFile(request["path"], buffer_size=1 << 20, pre_buffer=False)
    names = file.schema_arrow.names
    columns = [name for name in names if re.sub(r"[-_ ]", "", name.lower()) in request["columns"]]
    rows = file.metadata.num_rows
    largest: list[tuple[int, int, float, Any]] = []
    chosen: dict[int, tuple[float, Any]] = {}
    draws = random.Random(0)
    seen = 0
    for batch, weight in batches_of(file, columns) if columns else ():
        # Large rows are as likely as small ones only within a batch, which their weights make up for.
        affordable = min(MOST_WRITTEN_ROWS, MOST_WRITTEN_BYTES * len(batch) / max(1, batch.nbytes))
        chance = min(1.0, affordable * weight / rows)
        sizes = [sum(cells) for cells in zip(*map(sizes_in, batch.columns))]
        picked = [row for row in range(len(batch)) if draws.random() < chance]
        for row, cells in zip(picked, batch.take(picked).to_pylist() if picked else []):
            chosen[seen + row] = (weight / chance, cells)
        for row, size in enumerate(sizes):
            if len(largest) < LARGEST_KEPT or size > largest[0][0]:
                push = heapq.heappush if len(largest) < LARGEST_KEPT else heapq.heapreplace
                push(largest, (size, seen + row, weight, batch.slice(row, 1).to_pylist()[0]))
        seen += len(batch)
    chosen.update({row: (weight, cells) for _, row, weight, cells in largest})
    with Path(request["output"]).open("w", encoding="utf-8", errors="replace") as output:
        for row in sorted(chosen):
            print(json.dumps(chosen[row], ensure_ascii=False, default=str), file=output)
    return {"rows": rows, "columns": names, "saw_all": seen == rows}


def chat_template(folder: Path) -> Callable[[list[Any]], str] | None:
    """The model's own template, in Jinja's sandbox as transformers runs it."""
    try:
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        config = json.loads((folder / "tokenizer_config.json").read_text("utf-8"))
        file = folder / "chat_template.jinja"
        source = file.read_text("utf-8") if file.exists() else config["chat_template"]
        if isinstance(source, list):
            source = next(each["template"] for each in source if each["name"] == "default")
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        template = sandbox.from_string(re.sub(r"{%-?\s*(end)?generation\s*-?%}", "", source))
    except Exception:  # Without a template, the messages' own text is counted.
        return None
    tokens = {key: value for key, value in config.items() if key.endswith("_token") and value}
    special = {key: value["content"] if isinstance(value, dict) else value for key, value in tokens.items()}
    return lambda messages: str(template.render(messages=messages, strftime_now=datetime.now().strftime, **special))


def count_tokens(request: dict[str, Any]) -> dict[str, Any]:
    """The tokens of each sequence, and whether they include its chat template's."""
    from tokenizers import Tokenizer

    path = Path(request["tokenizer"])
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    template = chat_template(path.parent) if any(messages for _, messages in request["sequences"]) else None

    def rendered(text: str, messages: list[Any]) -> tuple[str, bool]:
        try:
            if template and messages:
                return template(messages) + text, True
        except Exception:  # A template refuses roles that it does not know.
            pass
        return "\n".join([*(each["content"] for each in messages), *([text] if text else [])]), False

    texts = [rendered(*sequence) for sequence in request["sequences"]]
    specials = tokenizer.num_special_tokens_to_add(False)
    counts = []
    for start in range(0, len(texts), BATCH_ROWS):
        batch = texts[start : start + BATCH_ROWS]
        encoded = tokenizer.encode_batch([text for text, _ in batch], add_special_tokens=False)
        for index, (_, templated) in enumerate(batch):
            counts.append([len(encoded[index]) + (0 if templated else specials), templated])
    return {"counts": counts}


def main() -> None:
    request = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    try:
        answer = {"parquet": sample_parquet, "tokens": count_tokens}[request["do"]](request)
    except ImportError as error:
        answer = {"missing": (error.name or str(error)).split(".")[0]}
    except Exception as error:  # tokenizers raises no narrower one.
        answer = {"failure": str(error)}
    Path(request["answer"]).write_text(json.dumps(answer), "utf-8")


if __name__ == "__main__":
    main()
