"""Data files of each kind, as people save them, and the ones that are refused."""

import csv
import gzip
import json
import os
import random
import statistics
import sys

import pytest

LENGTHS = [12, 1500, 40, 7, 300]


@pytest.fixture
def run(meshplan, tmp_path):
    def run(path, *settings, model="llama-3.2-1b", env=None):
        words = ["estimate", "--model", model, "--gpu=h100-sxm", "--gpus=1", "--seq-len=2048", "--lengths", path]
        own = {"MESHPLAN_PYTHON": sys.executable, "XDG_CACHE_HOME": str(tmp_path / "cache")}
        return meshplan.run(*words, *(f"--set={each}" for each in settings), "--json", env=own | (env or {}))

    return run


@pytest.fixture
def read(run):
    def read(*arguments, **options):
        done = run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return read


@pytest.fixture
def save(tmp_path):
    def save(contents, name="data.jsonl"):
        if isinstance(contents, list):
            contents = "".join(json.dumps(row) + "\n" for row in contents)
        (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return tmp_path / name

    return save


def ids(length):
    return list(range(length))


def lines(form):
    return "".join(form.format(length, f"{length:,}", ids(length)) for length in LENGTHS)


ROWS = [{"id": index, "input_ids": ids(length)} for index, length in enumerate(LENGTHS)]
SAME_LENGTHS = {
    "token ids": ROWS,
    "ids in two parts": [{"prompt_ids": ids(5), "completion_ids": ids(length - 5)} for length in LENGTHS],
    "a length beside text": [{"text": "a", "num_tokens": length} for length in LENGTHS],
    "Windows, and blank lines": "\ufeff" + lines('{{"length": {0}}}\r\n\r\n').strip(),
    "UTF-16": lines('{{"length": {0}}}\r\n').encode("utf-16"),
    "Python's NaN and lone surrogates": [{"length": each, "score": float("nan"), "a": "\ud83d"} for each in LENGTHS],
    "an array": json.dumps([{"note": 'a "}" {\\'} | row for row in ROWS]),
    "an indented array": json.dumps(ROWS, indent=2),
    "CSV": "id,length\n" + lines("a,{0}\n"),
    "CSV of floats": ",Length\n" + lines("0,{0}.0\n"),
    "CSV under a title, with semicolons": "Our data\n\nname;Token Count\n" + lines("a;{1}\n;\n"),
    "CSV with a total": "id,length\n" + lines("a,{0}\n") + "Total,1859\n",
    "CSV from an old Mac": "text,length\r" + lines('"a\nb",{0}\r'),
    "CSV with lists": "input_ids\n" + lines('"{2}"\n'),
    "CSV with line breaks in cells": "text\tlength\r\n" + lines('"# a\n""b""\t\n1"\t{0}\r\n'),
}


@pytest.mark.parametrize("name", SAME_LENGTHS)
def test_every_form_of_the_same_lengths_gives_the_same_run(read, save, name):
    result = read(save(SAME_LENGTHS[name]))
    assert result["data"]["file"]["rows"] == len(LENGTHS)
    assert result["data"]["mean"] == pytest.approx(statistics.mean(LENGTHS))
    assert result["data"]["std"] == pytest.approx(statistics.pstdev(LENGTHS))
    assert result["run"]["tokens"] == pytest.approx(sum(LENGTHS))


def turn(role, words):
    return {"role": role, "content": "abc " * words}


PAIRS = {
    "a prompt and two answers": {"prompt_ids": ids(100), "chosen_ids": ids(50), "rejected_ids": ids(200)},
    "whole sequences": {"input_ids_chosen": ids(150), "input_ids_rejected": ids(300)},
    "text": {"prompt": "abc " * 100, "chosen": "abc " * 49, "rejected": "abc " * 199},
    "chats that repeat the prompt": {
        "prompt": "abc " * 95,
        "chosen": [turn("user", 95), turn("assistant", 45)],
        "rejected": [turn("user", 95), turn("assistant", 195)],
    },
    "ms-swift": {"messages": [turn("user", 95), turn("assistant", 45)], "rejected_response": "abc " * 199},
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_pair_counts_its_prompt_in_both_halves(read, save, name):
    result = read(save([PAIRS[name]] * 3), "training.task=dpo", "training.framework=trl")
    assert result["run"]["tokens"] == pytest.approx(3 * (150 + 300))
    assert result["data"]["padding"] == pytest.approx(0.25)


@pytest.mark.parametrize(
    "row",
    [
        {"text": "abc " * 99},
        {"instruction": "abc " * 30, "input": "abc " * 9, "output": "abc " * 60},
        {"messages": [turn("user", 30), {"role": "assistant", "content": [{"type": "text", "text": "abc " * 60}]}]},
        {"conversations": [{"from": "human", "value": "abc " * 30}, {"from": "gpt", "value": "abc " * 60}]},
    ],
)
def test_text_without_a_tokenizer_is_estimated_and_the_result_says_so(read, save, row):
    result = read(save([row, {"text": None}]))
    assert result["data"]["mean"] == 100
    assert result["data"]["file"]["counting"] == "estimate"
    notes = " ".join(result["notes"])
    assert "estimated at 4 bytes a token" in notes
    assert "are left out: 1" in notes


@pytest.fixture
def model_folder(tmp_path):
    from tokenizers import Tokenizer, models, pre_tokenizers

    folder = tmp_path / "model"
    folder.mkdir()
    words = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.enable_truncation(4)
    words.save(str(folder / "tokenizer.json"))
    template = "{{ bos_token }} {% for m in messages %}{{ m.role }} {{ m.content }} end {% endfor %}"
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": template, "bos_token": "<s>"}))
    sizes = dict.fromkeys(["num_hidden_layers", "num_attention_heads", "hidden_size", "intermediate_size"], 8)
    (folder / "config.json").write_text(json.dumps({"model_type": "llama", "vocab_size": 8} | sizes))
    return folder


def test_the_models_own_tokenizer_and_template_count_text(read, save, model_folder):
    chat = {"messages": [{"role": "user", "content": "extraordinarily " * 10}, {"role": "assistant", "content": "a b"}]}
    result = read(save([chat, {"text": "a " * 30}]), model=model_folder)
    assert result["data"]["file"]["counting"] == "tokenizer"
    assert result["job"]["training"]["tokenizer"] == str(model_folder / "tokenizer.json")
    assert result["run"]["tokens"] == pytest.approx((1 + 12 + 4) + (30 + 1))


def test_a_count_is_kept_until_the_file_changes(read, save, model_folder):
    tokenizer = f"training.tokenizer={model_folder}"
    no_python = {"MESHPLAN_PYTHON": "/nonexistent/python"}
    path = save([{"text": "a " * 30}])
    assert read(path, tokenizer)["data"]["mean"] == 31
    assert read(path, tokenizer, env=no_python)["data"]["mean"] == 31
    changed = read(save([{"text": "a " * 40}]), tokenizer, env=no_python)
    assert changed["data"]["mean"] == 21
    assert "/nonexistent/python did not run" in " ".join(changed["notes"])


def test_parquet_is_read_by_the_users_pyarrow(read, run, tmp_path):
    import pyarrow
    from pyarrow import parquet

    path = tmp_path / "data.parquet"
    parquet.write_table(pyarrow.Table.from_pylist(ROWS), path, row_group_size=2)
    (tmp_path / "bare").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    (tmp_path / "bare").chmod(0o755)
    assert "has no pyarrow. Install pyarrow" in run(path, env={"MESHPLAN_PYTHON": str(tmp_path / "bare")}).stderr
    assert read(path)["run"]["tokens"] == pytest.approx(sum(LENGTHS))
    parquet.write_table(pyarrow.table({"label": [1]}), path)
    assert "no column of token ids, lengths, text or messages: it has label" in run(path).stderr
    path.write_bytes(path.read_bytes()[:50])
    assert "cannot be read as Parquet" in run(path).stderr


def test_a_sampled_file_gives_the_mean_and_its_one_long_row(read, save):
    draws = random.Random(1)
    words = [*sorted(min(900, round(draws.lognormvariate(5, 0.6))) for _ in range(20_000)), 1999]
    result = read(save([{"text": "abc " * count} for count in words]), "layout.micro_batch=2")
    assert result["data"]["file"]["measured"] < len(words) / 2
    assert result["run"]["tokens"] == pytest.approx(sum(words) + len(words), rel=0.002)
    assert result["data"]["worst_batch_tokens"] == 2 * 2000


def test_a_csv_file_too_long_to_search_is_sampled_all_over(read, tmp_path):
    """Its short rows come first, and its cells hold what looks like rows."""
    path = tmp_path / "long.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerow(["note", "length"])
        file.write('"a\n,9",100\n' * 1_500_000 + ",400\n" * 1_500_000)
    result = read(path)
    assert result["data"]["file"]["rows"] == pytest.approx(3_000_000, rel=0.02)
    assert result["data"]["mean"] == pytest.approx(250, rel=0.02)
    assert "Only parts of the data file were read" in " ".join(result["notes"])


@pytest.mark.parametrize(
    ("contents", "task", "message"),
    [
        ("", "sft", "data.jsonl: has no samples"),
        ("\n \n", "sft", "has no samples"),
        ("[]", "sft", "has no samples"),
        ("id,length\n", "sft", "has no samples"),
        ([{"id": 1, "label": 2}], "sft", "has no column of token ids, lengths, text or messages: it has id and label"),
        ("id,label\n1,2\n", "sft", "it has id and label"),
        ([{"length": 5}, {"length": -3}], "sft", "data.jsonl:2: length: '-3' is not a length"),
        ("length\n5\nmany\n", "sft", "data.jsonl:3: length: 'many' is not a length"),
        ([{"length": float("inf")}], "sft", "is not a length"),
        ('// ours\n{"length": 5}\n', "sft", "data.jsonl:1: is not valid JSON"),
        ('{"length": 5}\n{"leng', "sft", "data.jsonl:2: is not valid JSON"),
        ('[{"length": 5},\n{"leng', "sft", "data.jsonl:2: is not valid JSON"),
        ('text\n"never closed\n', "sft", "data.jsonl:2:"),
        ("input_ids\n[1 2 ... 9]\n", "sft", "printed with ..."),
        (gzip.compress(b"{}"), "sft", "is compressed"),
        ([{"text": "a"}], "dpo", "has no pairs, which this task trains on: it has text"),
        ([{"chosen": "a", "rejected": "b"}, {"chosen": "a"}], "dpo", ":2: has half a pair: chosen, but no rejected"),
        ([{"prompt": "a", "chosen": "", "rejected": "b"}], "reward", ":1: has half a pair: rejected, but no chosen"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_that_names_the_cause(run, save, contents, task, message):
    done = run(save(contents), f"training.task={task}", "training.framework=trl")
    assert done.returncode == 2
    assert message in done.stderr


def test_what_is_no_file_is_refused(run, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "is a pipe" in run(tmp_path / "pipe").stderr
    assert "is a folder" in run(tmp_path).stderr
    assert "is not a file" in run(tmp_path / "absent.jsonl").stderr
