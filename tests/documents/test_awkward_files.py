"""Files as other programs really write them: each is read right or refused, and none is damaged."""

import datetime
import decimal
import io
import json
import zipfile

import pyarrow
import pytest
from openpyxl.worksheet.table import Table
from pyarrow import parquet

from hf_truecase.documents.base import ReadOptions
from hf_truecase.documents.registry import read_blocks
from hf_truecase.languages.en.conventions import spelled_letters
from hf_truecase.languages.lexicon import Lexicon
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.storage.reading import Source
from hf_truecase.text.edits import Edit

from ..samples import SAMPLES, content_of
from .test_redacting_files import cell_values, parquet_of, shared_strings_workbook, workbook_of
from .test_rewriting import replacing, rewrite


def shout(text):
    return [Edit(0, len(text), text.upper())]


def passages(name, content, *fields):
    stream = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    return [text.passage for block in read_blocks(Source(stream, name), ReadOptions(fields)) for text in block.texts]


def assert_refused(outcome, cause):
    assert (outcome.status, outcome.output, outcome.errors.count("\n")) == (1, b"", 1) and cause in outcome.errors


LAST_DAY = datetime.datetime(9999, 12, 31)
SPARK = {"use_deprecated_int96_timestamps": True, "store_schema": False}
OTHER_COLUMNS = {
    "late INT96": (pyarrow.array([LAST_DAY], pyarrow.timestamp("us")), SPARK),
    "INT96 with nanoseconds": (pyarrow.array([10**18 + 1], pyarrow.timestamp("ns")), SPARK),
    "nested INT96": (pyarrow.array([[LAST_DAY]], pyarrow.list_(pyarrow.timestamp("us"))), SPARK),
    "infinity": (pyarrow.array([2**63 - 1], pyarrow.timestamp("us")), {}),
    "nanoseconds": (pyarrow.array([{"at": 10**18 + 1}], pyarrow.struct({"at": pyarrow.timestamp("ns")})), {}),
    "decimal in an integer": (pyarrow.array([decimal.Decimal("1.50")]), {"store_decimal_as_integer": True}),
}


@pytest.mark.parametrize("kind", OTHER_COLUMNS)
def test_another_parquet_column_keeps_its_value_and_its_stored_type(kind):
    column, options = OTHER_COLUMNS[kind]
    before = parquet_of({"text": ["a"], "other": column}, **options)
    after = rewrite("a.parquet", before, shout, "text")
    for unit in ("ns", "us"):
        old, new = (parquet.ParquetFile(io.BytesIO(file), coerce_int96_timestamp_unit=unit) for file in (before, after))
        assert new.schema.equals(old.schema) and new.read()["other"].equals(old.read()["other"])
    assert new.read()["text"].to_pylist() == ["A"]


@pytest.mark.parametrize("options", [{}, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}])
def test_a_parquet_file_that_unpacks_past_the_limit_is_refused(cli, write, monkeypatch, options):
    monkeypatch.setattr("hf_truecase.documents.tables.parquet_file.MAX_UNPACKED_BYTES", 10**6)
    content = parquet_of({"id": ["a" * 10**4] * 500, "text": ["a"] * 500}, compression="zstd", **options)
    assert_refused(cli("truecase", write("a.parquet", content), "--field", "text"), "more than the limit of 1,000,000")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(cli, write):
    header = '<row><c t="s"><v>0</v></c></row>'
    for strings, rows in ((["text"], "<row/>" * 3_000_000), (["text", "a" * 30_000], header.replace("0", "1") * 1000)):
        path = write("a.xlsx", shared_strings_workbook(strings, header + rows))
        assert_refused(cli("truecase", path, "--field", "text"), "more than the limit of 16,777,216")


def test_a_workbooks_parts_are_found_through_their_relationships():
    rows = '<row><c t="s"><v>0</v></c></row><row><c t="s"><v>1</v></c></row>'
    content = shared_strings_workbook(["text", "a"], rows, "xl/Text/Strings.xml")
    assert cell_values(rewrite("a.xlsx", content, shout, "text")) == [["text"], ["A"]]


def test_the_header_and_totals_cells_of_a_workbooks_tables_stay():
    def add_tables(workbook):
        workbook.active.add_table(Table(displayName="One", ref="A1:A3", totalsRowCount=1))
        workbook.active.add_table(Table(displayName="Two", ref="A5:A6"))

    content = workbook_of([["note"], ["a"], ["total"], [], ["note"], ["b"]], add_tables)
    cells = cell_values(rewrite("a.xlsx", content, shout, "note"))
    assert cells == [["note"], ["A"], ["total"], [None], ["note"], ["B"]]


def test_an_empty_cell_in_the_last_column_adds_no_fields(cli, write):
    rows = '<row><c r="A1" t="s"><v>0</v></c><c r="XFD1"/></row><row><c r="A2" t="s"><v>1</v></c></row>'
    output = cli("tag", write("a.xlsx", shared_strings_workbook(["text", "so"], rows)), "--field", "text").output
    assert json.loads(output).keys() == {"text", "entities"}


def test_a_workbook_that_is_damaged_anywhere_gets_one_line(cli):
    content = workbook_of([["text"], ["a"]])
    directory = content.index(b"PK\x01\x02")
    statuses = set()
    for cut in (*range(10, directory, 97), *range(directory, len(content), 13)):
        outcome = cli("truecase", "--as", "xlsx", "--field", "text", stdin=content[:cut] + content[cut + 2 :])
        statuses.add(outcome.status)
        assert outcome.errors.count("\n") == 1 if outcome.status else zipfile.is_zipfile(io.BytesIO(outcome.output))
    assert 1 in statuses


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_in_two_encodings_is_refused(cli, write, tmp_path, order):
    path = write("a.txt", b"".join(["we met josé in münchen\n".encode(), "café paris\n".encode("cp1252")][::order]))
    assert_refused(cli("truecase", path, "-o", tmp_path / "out.txt"), "a.txt, line ")
    assert not (tmp_path / "out.txt").exists()


def test_windows_1252_that_happens_to_be_valid_utf_8_is_read():
    text = "the café is open\nCAFÉ’S OWN\n"
    assert rewrite("a.txt", text.encode("cp1252"), shout) == text.upper().encode("cp1252")


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.html", "<p>a <label>b</label> <acronym>c</acronym> <my-tag>d</my-tag> e</p><p>f", ["a b c d e", "f"]),
        ("a.html", "<p>a <ruby>b<rp>(<rt>x<rp>)</ruby> c</p><p><ruby>d<rt>x<p>e", ["a b c", "d", "e"]),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\na <ruby>b<rt>x y</rt>c<rt>z</ruby> d\n", ["a bc d"]),
        ("a.md", "".join(f"{'  ' * depth}- a\n" for depth in range(40)), ["a"] * 40),
    ],
)
def test_inline_elements_are_inline_and_nothing_after_them_is_lost(name, content, texts):
    assert [passage.text for passage in passages(name, content)] == texts


def test_ruby_text_survives_resegmenting(cli, models):
    cue = b"WEBVTT\n\n00:01.000 --> 00:03.000\nWe saw <ruby>Paris<rt>pah ree</rt></ruby> today.\n"
    output = cli("punctuate", "--resegment", "--no-case", "--model", models.punctuator(bias="O"), stdin=cue).output
    assert b"\nWe saw <ruby>Paris<rt>pah ree</rt></ruby> today.\n" in output


def test_an_empty_line_within_a_cue_stays():
    cue = b"1\n00:00:01,000 --> 00:00:02,000\nhello\n\nplease call\n"
    assert rewrite("a.srt", cue, replacing("(?<=hello)", ",")) == cue.replace(b"hello", b"hello,")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"text": ' + "[" * 100 + "]" * 100 + "}"),
        ("a.md", "> " * 101 + "a\n"),
        ("a.ttml", "<tt>" + "<div>" * 100 + "</div>" * 100 + "</tt>"),
    ],
)
def test_nesting_past_the_limit_is_refused(cli, write, name, content):
    assert_refused(cli("truecase", write(name, content)), "nested too deeply: the limit is 100 levels")


def test_characters_with_times_are_read_as_words():
    chunks = [{"text": letter, "timestamp": [at, at + 0.5]} for at, letter in enumerate("hi you")]
    (passage,) = passages("a.json", json.dumps({"text": "hi you", "chunks": chunks}))
    assert (passage.text, [timed[:4] for timed in passage.times]) == ("hi you", [(0, 2, 0, 1.5), (3, 6, 3, 5.5)])


@pytest.mark.parametrize("name", ["google", "azure", "azure-fast", "azure-short", "speechmatics", "rev", "sherpa"])
def test_a_recognisers_words_have_their_times_in_seconds(name):
    (passage,) = passages("a.json", content_of(f"{name}.json", "well they left"))
    assert [passage.text[timed.start : timed.end] for timed in passage.times] == ["well", "they", "left"]
    assert [timed.begins for timed in passage.times] == [0, 1, 2]


def google_word(word, **more):
    return {"word": word, "startOffset": "1s", "endOffset": "2s", **more}


TWO_SPEAKERS = {
    "whisper.cpp": {"transcription": [{"text": "a b", "speaker_turn_next": True}, {"text": "c d"}]},
    "Google v1": {
        "response": {
            "results": [
                {"alternatives": [{"transcript": "a b c d", "words": list(map(google_word, "abcd"))}]},
                {"alternatives": [{"words": [google_word(word, speakerTag=1 + (word > "b")) for word in "abcd"]}]},
            ]
        }
    },
    "Google v2's batch": {
        "results": {
            "gs://a.wav": {
                "transcript": {
                    "results": [
                        {"alternatives": [{"transcript": text, "words": [google_word(text, speakerLabel=text)]}]}
                        for text in ("a b", "c d")
                    ]
                }
            }
        }
    },
    "Azure": {"combinedPhrases": [], "phrases": [{"speaker": 1, "text": "a b"}, {"speaker": 2, "text": "c d"}]},
    "Speechmatics": {
        "results": [{"alternatives": [{"content": word, "speaker": f"S{word > 'b'}"}]} for word in "abcd"]
    },
    "Rev": {
        "monologues": [
            {"speaker": at, "elements": [{"value": part} for part in text]} for at, text in enumerate(["a b", "c d"])
        ]
    },
}


@pytest.mark.parametrize("name", TWO_SPEAKERS)
def test_a_recognisers_speakers_take_turns(name):
    (passage,) = passages("a.json", json.dumps(TWO_SPEAKERS[name]))
    assert (passage.text, passage.turns) == ("a b\nc d", [4])


@pytest.mark.parametrize(
    ("command", "name", "output"),
    [
        (["truecase"], "a.srt", "out.vtt"),
        (["punctuate", "--resegment"], "a.srt", "out.ass"),
        (["redact"], "a.csv", "out.tsv"),
        (["redact"], "a.xlsx", "out.csv"),
        (["truecase"], "a.txt", "out.docx"),
        (["punctuate", "--live"], "a.txt", "out.srt"),
        (["tag"], "a.txt", "out.csv"),
        (["tag", "--format", "html"], "a.txt", "out.jsonl"),
    ],
)
def test_an_output_is_never_named_for_another_format(cli, write, tmp_path, command, name, output):
    source = write(name, content_of(name, "we left"))
    assert_refused(cli(*command, source, "-o", tmp_path / output), "-o ")
    assert not (tmp_path / output).exists()
    assert SAMPLES[name].field or cli(*command, source, "-o", tmp_path / "out.bak").status == 0


def test_a_run_of_single_letters_is_looked_up_in_short_pieces():
    class WatchedCounts(CaseCounts):
        letters_asked = 0

        def levels_of(self, word):
            self.letters_asked += len(word)
            return super().levels_of(word)

    counts = WatchedCounts()
    assert list(spelled_letters("a " * 2000, Lexicon("en", lambda: counts))) == []
    assert 0 < counts.letters_asked < 30 * 2000
