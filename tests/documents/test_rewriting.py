"""A file keeps its form: edits of any length go into every format, and an independent parser reads them back."""

import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_truecase import punctuate, truecase
from hf_truecase.documents.base import ReadOptions
from hf_truecase.documents.conversion import Rewriting
from hf_truecase.documents.registry import FORMATS, read_blocks
from hf_truecase.storage.reading import Source
from hf_truecase.text.alignment import match_words
from hf_truecase.text.edits import Edit, apply_edits

from ..samples import SAMPLES, content_of, cues

TEXT = "we met anna there"
NEW_TEXTS = ["x", "anna-maria lopez", "a, b; c|d", '"quoted" it\'s', "a < b && c > d", "<b>&amp;</b>", "back\\slash"]
IN_TOKENS = ("sherpa.json", "default.json", "characters.json", "server.json", "cpp.json")
every_sample = pytest.mark.parametrize("name", SAMPLES)


def rewrite(name, content, edit, field=None, form=None):
    """`edit` gives a text's edits."""
    options, output = ReadOptions((field,) if field else (), format=form), io.BytesIO()
    conversion = Rewriting(lambda passages: [edit(passage.text) for passage in passages], recases=True)
    conversion.run(Source(io.BytesIO(content), name), options, output, lambda _: None)
    return output.getvalue()


def read_texts(name, content):
    return [text for block in read_blocks(Source(io.BytesIO(content), name), ReadOptions()) for text in block.texts]


def replacing(pattern, new):
    return lambda text: [Edit(*match.span(), new) for match in re.finditer(pattern, text)]


def without_entries(stored):
    """Returns a JSON value with each list cut to its first item, as a list of tokens may gain or lose some."""
    if isinstance(stored, dict):
        return {key: without_entries(value) for key, value in stored.items()}
    return list(map(without_entries, stored[:1])) if isinstance(stored, list) else stored


def without_numbers(stored):
    return re.sub(r"\d+(?:\.\d+)?(?:e\+?\d+)?", "0", json.dumps(stored))


def assert_holds(name, before, after, text, merges=False):
    """Each copy of the text is `text`, and all else is as it was, but for what the edits must change."""
    (copies, others), (old_copies, old_others) = map(SAMPLES[name].read, (after, before))
    assert [copy.split() for copy in copies] == [text.split()] * len(old_copies) != []
    if merges and SAMPLES[name].format == "ctm":  # Two rows become one, whose times `test_times.py` checks.
        assert len(others) == len(old_others) - 1 and (others[0], others[-1]) == (old_others[0], old_others[-1])
    elif (merges and SAMPLES[name].format == "json") or name in IN_TOKENS:
        assert without_numbers(without_entries(others)) == without_numbers(without_entries(old_others))
    else:
        assert others == old_others


def test_every_format_has_a_sample():
    assert {sample.format for sample in SAMPLES.values()} == FORMATS.keys()


@every_sample
def test_an_edit_is_read_back(name):
    form, field, *_ = SAMPLES[name]
    for pattern in ("anna", "(?<=anna)", "met anna"):
        for new in NEW_TEXTS + ["a\n\nb\tc"] * (form != "text"):
            after = rewrite(name, before := content_of(name, TEXT), replacing(pattern, new), field, form)
            assert_holds(name, before, after, apply_edits(TEXT, replacing(pattern, new)(TEXT)), merges=" " in pattern)


@every_sample
@settings(max_examples=15)
@given(data=st.data())
def test_any_edits_keep_a_files_form(name, data):
    words = data.draw(
        st.lists(st.sampled_from(["we", "émile", "o'neill", "1984", "東京", "in-law"]), min_size=1, max_size=6)
    )
    text, new = " ".join(words), st.text("aé,.?\"'<>&;|*[]", min_size=1, max_size=4)
    edits = [
        data.draw(
            st.just([])
            | st.just([Edit(*word.span(), word[0].upper())])
            | new.map(lambda mark, word=word: [Edit(word.end(), word.end(), mark)])
            | new.map(lambda other, word=word: [Edit(*word.span(), f"x{other}x")])
        )
        for word in re.finditer(r"\S+", text)
    ]
    edits, (form, field, *_) = [edit for part in edits for edit in part], SAMPLES[name]

    def edit(read):
        offset = read.find(text)
        return [Edit(start + offset, end + offset, new) for start, end, new in edits] * (offset >= 0)

    before = content_of(name, text)
    assert_holds(name, before, rewrite(name, before, edit, field, form), apply_edits(text, edits))
    unchanged = rewrite(name, before, lambda _: [], field, form)
    if form in ("parquet", "xlsx", "docx"):  # These are compressed anew.
        assert SAMPLES[name].read(unchanged) == SAMPLES[name].read(before)
    else:
        assert unchanged == before


@every_sample
@pytest.mark.usefixtures("stub_models")
def test_each_command_reads_it_unaided_from_a_file_or_a_pipe(cli, write, name):
    text, options = "we met maria lopez in paris", ["--field", field] if (field := SAMPLES[name].field) else []
    path = write(name, before := content_of(name, text))
    for command, call in (("truecase", truecase), ("punctuate", punctuate)):
        assert_holds(name, before, (result := cli(command, path, *options)).output, call(text))
        assert cli(command, *options, stdin=before) == result
    found = [
        entity["word"]
        for line in cli("tag", path, *options).output.splitlines()
        for entity in json.loads(line)["entities"]
    ]
    assert found[:2] == ["maria lopez", "paris"] and len(found) == 2 + 2 * (name == "a.csv")


def test_an_edit_across_cues_leaves_no_empty_line():
    content = b"1\n00:00:01,000 --> 00:00:02,000\nto <i>new</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nyork\nat last\n"
    assert cues("srt")(rewrite("a.srt", content, replacing(r"new\syork", "[LOC]")))[0] == ["to [LOC]", "at last"]


def test_a_copy_is_found_again_after_it_has_differed():
    original = " ".join(f"w{number}" for number in range(300))
    copy = original.replace("w3 ", "other ").replace(" ".join(f"w{number}" for number in range(100, 200)), "")
    matches, differs = match_words(original, 0, len(original), copy)
    assert differs and len(matches) == 199
    assert all(original[start:end] == copy[start + shift : end + shift] for start, end, shift in matches)
