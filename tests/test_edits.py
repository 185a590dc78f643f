"""Edits of any length go into every format, and an independent parser reads them back."""

import csv
import html
import io
import json
import re
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_truecase.documents.base import ReadOptions
from hf_truecase.documents.conversion import Rewriting, convert_stream
from hf_truecase.documents.registry import FORMATS, read_blocks
from hf_truecase.storage.reading import Source
from hf_truecase.text.edits import Edit, apply_edits, split_edits

TEXT = "we met anna there"
WORDS = [{"word": word} for word in TEXT.split()]


def cues(suffix):
    def read(content):
        events = pysubs2.SSAFile.from_string(content, suffix, keep_unknown_html_tags=True)
        assert [(event.start, event.end) for event in events] == [(1000, 2000), (3000, 4000)]
        return [html.unescape(event.plaintext) for event in events]

    return read


def cells(delimiter, **dialect):
    def read(content):
        header, *rows = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, strict=True, **dialect)
        assert all(len(row) == len(header) for row in rows)
        return [row[header.index("text")] for row in rows]

    return read


def copies(content):
    stored = json.loads(content)
    segment = stored.get("segments", [stored])[0]
    words = " ".join(word["word"] for word in segment.get("words") or segment["result"])
    return [stored["text"], segment["text"], words]


# The format, the field, a file that holds TEXT at least once, and a reader that gives each copy.
SAMPLES = {
    "a.txt": ("text", None, f"{TEXT}\n", str.splitlines),
    "a.srt": (
        "srt",
        None,
        f"1\n00:00:01,000 --> 00:00:02,000\n<i>{TEXT}</i>\n\n2\n00:00:03,000 --> 00:00:04,000\n{TEXT}\n",
        cues("srt"),
    ),
    "a.vtt": (
        "vtt",
        None,
        f"WEBVTT\n\n00:01.000 --> 00:02.000\n{TEXT}\n\n00:03.000 --> 00:04.000\n{TEXT}\n",
        cues("vtt"),
    ),
    "a.csv": ("table", "text", f'id,text,n\n1,{TEXT},2\n2,"{TEXT}",3\n', cells(",")),
    "semicolons.csv": ("table", "text", f"id;text\r\n1;{TEXT}\r\n", cells(";")),
    "one.csv": ("table", "text", f"text\n{TEXT}\n", cells(",")),
    "a.tsv": ("table", "text", f"text\tid\n{TEXT}\t1\n", cells("\t")),
    "whisper.tsv": ("whisper-tsv", None, f"start\tend\ttext\n0\t9\t{TEXT}\n", cells("\t", quoting=csv.QUOTE_NONE)),
    "a.jsonl": ("json", "text", '{"text": "we met \\u0061nna there"}\n', lambda content: [json.loads(content)["text"]]),
    "whisper.json": ("json", None, json.dumps({"text": TEXT, "segments": [{"text": TEXT, "words": WORDS}]}), copies),
    "vosk.json": ("json", None, json.dumps({"result": WORDS, "text": TEXT}), copies),
}
NEW_TEXTS = ["x", "anna-maria lopez", "a, b; c|d", '"quoted" it\'s', "a < b && c > d", "<b>&amp;</b>", "back\\slash"]


def rewrite(name, content, field, pattern, new):
    def edit(passages):
        return [[Edit(*match.span(), new) for match in re.finditer(pattern, passage.text)] for passage in passages]

    source, output = Source(io.BytesIO(content.encode()), name), io.BytesIO()
    convert_stream(source, read_blocks(source, ReadOptions(field)), output, Rewriting(edit))
    return output.getvalue().decode()


def test_every_format_has_a_sample():
    assert {form for form, *_ in SAMPLES.values()} == FORMATS.keys()


@pytest.mark.parametrize("pattern", ["anna", "(?<=anna)", "met anna"], ids=["replaced", "added", "two words"])
@pytest.mark.parametrize("name", SAMPLES)
def test_an_edit_is_read_back(name, pattern):
    _, field, content, read = SAMPLES[name]
    for new in NEW_TEXTS:
        expected = [re.sub(pattern, lambda _, new=new: new, TEXT).split()] * len(read(content))
        assert [text.split() for text in read(rewrite(name, content, field, pattern, new))] == expected


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "a.txt"])
def test_line_breaks_and_tabs_do_not_break_a_file(name):
    _, field, content, read = SAMPLES[name]
    written = read(rewrite(name, content, field, "anna", "a\n\nb\tc"))
    assert [text.split() for text in written] == [["we", "met", "a", "b", "c", "there"]] * len(read(content))


def test_an_edit_across_cues_leaves_no_empty_line():
    content = "1\n00:00:01,000 --> 00:00:02,000\nto <i>new</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nyork\nat last\n"
    assert cues("srt")(rewrite("a.srt", content, None, r"new\syork", "[LOC]")) == ["to [LOC]", "at last"]


@given(text=st.text("ab", min_size=1, max_size=12), data=st.data())
def test_edits_that_are_split_add_up(text, data):
    offsets = st.lists(st.integers(0, len(text)), unique=True).map(sorted)
    edges, cuts = data.draw(offsets), sorted({0, len(text), *data.draw(offsets)})
    edits = [
        data.draw(
            st.sampled_from([Edit(start, end, text[start:end].upper()), Edit(start, end, "x"), Edit(end, end, ",")])
        )
        for start, end in zip(edges[::2], edges[1::2], strict=False)
    ]
    spans = list(pairwise(cuts))
    parts = map(apply_edits, (text[start:end] for start, end in spans), split_edits(text, edits, spans))
    assert "".join(parts) == apply_edits(text, edits)
