"""What is particular to each format, and the files that are refused."""

import io
import json
import re
import zipfile

import pysubs2
import pytest

from ..samples import make_xlsx, timed
from .test_documents import before_and_after, records

ROLLING = """WEBVTT

00:00.000 --> 00:02.000
\x20
«We»<00:00.500><c> flew</c><00:01.000><c> to</c><00:01.500><c> «New»</c>

00:02.000 --> 00:02.010
«We» flew to «New»
\x20

00:02.010 --> 00:04.000
«We» flew to «New»
«York»<00:02.500><c> with</c><00:03.000><c> «Maria»</c>

00:04.000 --> 00:04.010
«York» with «Maria»
\x20
"""
MARKDOWN = """+++
title = "my trip"
+++
# «A» trip to «Paris» {#top}

«We» used `myTool` in [«London»][ukRef] and *«Rome»*, with {{ userName }}
and $x_i$ in «Berlin».[^noteA]

- [ ] «Visit» «Oslo»

| «City» | «Note» |
|---|---|
| «Lima» | «It» rained \\| poured |

<div class="big">raw html</div>

[ukRef]: http://example.com/London "the uk"
"""
# As in test_documents.py, the input has what stands between « and » in lower case.
FILES = {
    "breaks.srt": "1\n00:00:01,000 --> 00:00:02,000\n«We» saw\\Nrooms in\\h«London» and\\n«Berlin» at C:\\new\\home\n",
    "references.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n«We» ate &frac34; &NotEqualTilde; &Eacute; in «Paris»\n",
    "data.vtt": 'WEBVTT\n\n00:01.000 --> 00:02.000\n{"aKey": "paris"}\n\n00:02.000 --> 00:03.000\nmy-Pic.avif#x=0\n',
    "voices.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n<v ann>«We» went to <v.loud bo>«The» train was late\n",
    "rolling.vtt": ROLLING,
    "drawing.ssa": (
        "[Script Info]\n[Events]\nFormat: Marked, Start, End, Name, Text\nComment: 0,0:00:00.00,0:00:01.00,,in paris\n"
        "Dialogue: 0,0:00:01.00,0:00:02.00,ann,{\\p1}m 0 0 l 9 9{\\p0}«We» left, {a note}for «Paris»\n"
        "Dialogue: 0,0:00:02.00,0:00:03.00,bo,«The» train was late\n"
    ),
    "prefixed.xml": (
        '<?xml version="1.0"?>\n<t:tt xmlns:t="http://www.w3.org/ns/ttml">'
        "<t:head><t:metadata>in paris</t:metadata></t:head>"
        "<t:body><t:p><t:metadata>in rome</t:metadata>«We» flew<t:br/>to\n"
        "  <![CDATA[«Paris»]]><!-- in oslo --> &amp; back</t:p></t:body></t:tt>"
    ),
    "a.md": MARKDOWN,
    "a.html": (
        "<html><title>«A» trip to «Paris»</title><style>a { b: C }</style>"
        "<p onClick='doIt()'>«We» ran <code>myTool</code>"
        " in «Lon<i>don</i>» &copy then<p>«It» rained<!-- in rome --><textarea>in oslo</textarea>"
    ).replace("«Lon<i>don</i>»", "«L»on<i>don</i>"),
    "unclosed.html": "<html><p>«We» left <a href=paris " + "<a " * 5000,
    "librispeech.txt": "1089-134686-0000 «We» left «Paris»\n1089-134686-0001 «It» rained\n",
    "two.ctm": ";; in paris\nr a 0.0 0.5 «We»\nr b 0.2 0.1 «Yes»\nr a 0.5 0.5 left\nr a 1.0 0.5 «Paris»\n",
    "silent.json": '{"model": {"type": "base"}, "result": {"language": "en"}, "transcription": []}',
    "speakers.json": '{"segments": [{"text": "«We» saw", "speaker": 1}, {"text": "«It» was late", "speaker": 2}]}',
    "other.json": '{"text": "«We» flew on to «Paris» and «Rome»", "segments": [{"text": "«We» flew to «Paris»"}]}',
    "rows.jsonl": '{"text":"«We» flew to"}\n{"text":"«The» train was late"}\n',
}
TABLES = {
    "two.csv": ("a,b,c\n«Paris»,rome,«London»\n", ["a", "c"]),
    "markers.csv": ("text\nNA\nNULL\nn/a\nnone\nNaN\n\\N\nFALSE\n«Paris»\n", ["text"]),
    "header.csv": ('"an\nid",text\nab,«We» left «Paris»\n', ["text"]),
    "quotes.tsv": ('id\ttext\nab\t"«We» left.\ncd\t«It» rained."\n', ["text"]),
    "long-cell.tsv": ('id\ttext\nab\t"«We» left\nfor «Paris»"\n', ["text"]),
    "open.tsv": ("id\ttext\n" + 'ab\t"«We» left\ncd\n' * 3000, ["text"]),
    "lists.jsonl": ('{"a": [{"b": "«Paris»", "c": "rome"}, {}], "d": ["«Oslo»", 1]}\n{"a": []}\n', ["a[].b", "d[]"]),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", [*FILES, *TABLES])
@pytest.mark.usefixtures("stub_models")
def test_only_prose_changes(cli, write, name, line_end):
    marked, fields = TABLES.get(name) or (FILES[name], [])
    before, after = (text.replace("\n", line_end) for text in before_and_after(marked))
    options = [part for field in fields for part in ("--field", field)]
    assert cli("truecase", write(name, before), *options) == (0, after.encode(), "")
    assert cli("truecase", *options, stdin=before.encode()).output.decode() == after


@pytest.mark.usefixtures("stub_models")
def test_rolled_lines_are_tagged_once_and_no_entity_runs_over_two_speakers(cli):
    found = records(cli("tag", stdin=before_and_after(ROLLING)[0].encode()))
    assert [entity["word"] for row in found for entity in row["entities"]] == ["new\nyork", "maria"]
    words = timed("we met maria", "text", 1000, speaker="A") + timed("lopez is next", "text", 1000, speaker="B")
    first, second = records(cli("tag", stdin=json.dumps({"text": "", "words": words}).encode()))
    (entity,) = first["entities"]
    assert (entity["word"], entity["start_time"], entity["end_time"], second["text"]) == (
        "maria",
        2,
        3,
        "lopez is next",
    )


@pytest.mark.usefixtures("stub_models")
def test_marks_that_a_recogniser_wrote_are_not_doubled(cli):
    items = [
        {"alternatives": [{"content": word}], "type": "pronunciation" if word.isalpha() else "punctuation"}
        for word in ("we", "left", ".")
    ]
    stored = json.dumps({"results": {"transcripts": [{"transcript": "we left."}], "items": items}})
    assert cli("punctuate", stdin=stored.encode()).output.decode() == stored.replace("we", "We")


def test_a_cell_is_quoted_only_for_its_own_delimiter(cli, models):
    options = "--field", "text", "--no-case", "--model", models.punctuator(bias="PERIOD")
    assert cli("punctuate", *options, stdin=b'id\ttext\n1\t"we left\n').output == b'id\ttext\n1\t"we. left.\n'


@pytest.mark.usefixtures("stub_models")
def test_a_heading_gets_no_full_stop_and_a_number_starts_no_list(cli, models):
    assert (
        cli("punctuate", "--as", "md", stdin=b"# the trip\n\nwe left oslo\n").output == b"# The trip\n\nWe left Oslo.\n"
    )
    options = "--as", "md", "--no-case", "--model", models.punctuator(bias="PERIOD")
    assert cli("punctuate", *options, stdin=b"1984 was\n").output == b"1984\\. was.\n"


def test_tag_names_the_field_where_there_are_several_and_writes_valid_json(cli):
    row = b'{"a": "in paris", "b": "in rome", "huge": [1e400], "odd": NaN}'
    output = cli("tag", "--field", "a", "--field", "b", stdin=row).output
    rows = [json.loads(line, parse_constant=pytest.fail, parse_float=str) for line in output.splitlines()]
    assert [(row["text_field"], row["text"], row["huge"], row["odd"]) for row in rows] == [
        ("a", "in paris", ["1e400"], None),
        ("b", "in rome", ["1e400"], None),
    ]


def test_a_workbook_keeps_its_other_parts_to_the_byte(cli):
    before = make_xlsx("we left oslo")
    old, new = (
        zipfile.ZipFile(io.BytesIO(content))
        for content in (before, cli("truecase", "--field", "text", stdin=before).output)
    )
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet1.xml"]
    assert "no field is named 'body'" in cli("truecase", "--field", "body", stdin=before).errors


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.py", "import os\n", "source code"),
        ("run", "#!/bin/sh\necho hi\n", "source code"),
        ("a.YAML", "---\nname: a\n", "YAML"),
        ("a.xml", '<?xml version="1.0"?>\n<a>b</a>\n', "XML"),
        ("a.rtf", "{\\rtf1 hi}", "RTF"),
        ("a.conllu", "# sent_id = a\n", "CoNLL-U"),
        ("a.txt", "Id,Name\nab,we left\n", "name the field"),
    ],
)
def test_what_is_not_prose_is_refused_unless_forced(cli, write, name, content, kind):
    for result in (
        cli("truecase", write(name, content)),
        cli("punctuate", stdin=content.encode()),
        cli("tag", stdin=content.encode()),
    ):
        assert (result.status, result.output) == (1, b"") and kind in result.errors
    assert cli("truecase", write(name, content), "--as", "text").output.lower() == content.lower().encode()


def test_an_office_file_is_refused_by_name(cli, write):
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    assert "an Office file" in cli("tag", write("a.docx", stored.getvalue())).errors
    assert "an Office file" in cli("truecase", stdin=stored.getvalue()).errors


@pytest.mark.parametrize("first_line", ["covid-19 is over", "import duties rose", "2020-01-02 we left", "yes,we did"])
@pytest.mark.usefixtures("stub_models")
def test_prose_that_opens_like_another_format(cli, first_line):
    assert cli("truecase", stdin=f"{first_line}\nwe met in paris.\n".encode()).output.endswith(b"\nWe met in Paris.\n")


@pytest.mark.usefixtures("stub_models")
def test_resegmenting_cuts_at_sentence_ends_and_keeps_styles_and_notes(cli):
    cues = "00:00.000 --> 00:02.000 line:0\n<v Ann>We met <i>Mr. Li. He\n\n"
    cues += "00:02.000 --> 00:04.000 line:0\n<v Ann>left &amp; ran.\n"
    assert cli(
        "punctuate", "--resegment", "--no-case", stdin=f"WEBVTT\n\nNOTE mine\n\n{cues}".encode()
    ).output.decode() == (
        "WEBVTT\n\nNOTE mine\n\n00:00:00.000 --> 00:00:01.647 line:0\n<v Ann>We met</v> <v Ann><i>Mr. Li.</i></v>\n\n"
        "00:00:01.765 --> 00:00:04.000 line:0\n<v Ann><i>He</i></v> <v Ann>left &amp; ran.</v>\n\n"
    )


@pytest.mark.usefixtures("stub_models")
def test_resegmenting_uses_word_times_and_keeps_to_the_line_length(cli, write, tmp_path):
    text = "It rained. " + "We walked on and on along the river, " * 4 + "and slept."
    words = [word | {"start": word["start"] / 4, "end": word["end"] / 4} for word in timed(text, "word")]
    source = write("a.json", json.dumps({"result": words, "text": text}))
    cli("punctuate", source, "--resegment", "--no-case", "--line-length", "20", "-o", tmp_path / "a.vtt")
    events = pysubs2.load(str(tmp_path / "a.vtt"))
    assert (events[0].text, events[0].end, events[1].start, events[-1].end) == ("It rained.", 834, 834, 9334)
    assert " ".join(event.plaintext for event in events).split() == text.split()
    assert all(re.fullmatch(r".{1,20}(\n.{1,20})?", event.plaintext) for event in events)
    assert "ends in .srt or .vtt" in cli("punctuate", source, "--resegment", "-o", source).errors
    assert "has no times" in cli("punctuate", "--resegment", stdin=b"we left\n").errors
