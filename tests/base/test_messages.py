"""The catalogues of messages, the source that uses them and their translations agree."""

import json
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
TRANSLATIONS = sorted((ROOT / "gui/i18n").glob("*.ts"))
ROWS = [
    line.split(": ", 1)
    for catalogue in sorted((ROOT / "base/messages").glob("*.yaml"))
    for line in catalogue.read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]
ENGLISH = {kind: json.loads(words) for kind, words in ROWS}


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def placeholders(words):
    return set(re.findall(r"%[1-9]", words))


def test_ids_are_unique_over_all_catalogues():
    assert repeated(kind for kind, _ in ROWS) == []


def test_no_argument_is_left_out_of_the_english():
    numbered = {kind: sorted(placeholders(words)) for kind, words in ENGLISH.items()}
    assert [kind for kind, found in numbered.items() if found != [f"%{i + 1}" for i in range(len(found))]] == []


def test_every_kind_is_used():
    folders = re.search(r"set\(MESHPLAN_FOLDERS ([^)]*)\)", (ROOT / "CMakeLists.txt").read_text())[1].split()
    sources = [path for folder in [*folders, "tools"] for path in (ROOT / folder).rglob("*.[ch]pp")]
    used = {kind for path in sources for kind in re.findall(r"\bmsg::(\w+)", path.read_text("utf-8"))}
    assert sorted(ENGLISH.keys() - used) == []


@pytest.mark.parametrize("path", TRANSLATIONS, ids=lambda path: path.name)
def test_every_translation_names_a_kind_and_keeps_its_placeholders(path):
    messages = ElementTree.parse(path).findall("context[name='Planner']/message")
    rows = [(message.findtext("source"), message.findtext("translation")) for message in messages]
    assert rows
    assert repeated(kind for kind, _ in rows) == []
    for source, words in rows:
        kind, _, name = source.partition(".")
        assert kind in ENGLISH
        assert words, source
        # The words for one name may say that name themselves.
        assert placeholders(words) <= placeholders(ENGLISH[kind]), source
        assert len(placeholders(ENGLISH[kind]) - placeholders(words)) <= (1 if name else 0), source


@pytest.mark.parametrize("path", TRANSLATIONS, ids=lambda path: path.name)
def test_a_translated_note_of_a_profile_is_still_there(path):
    data = " ".join(" ".join(file.read_text("utf-8").split()) for file in (ROOT / "hwprofiles/data").rglob("*.yaml"))
    sources = [source.text.partition(".") for source in ElementTree.parse(path).iter("source")]
    assert [note for kind, _, note in sources if kind == "verbatim" and note not in data] == []
