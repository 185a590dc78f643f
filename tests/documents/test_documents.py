"""Subtitles, tables and recognisers' output, through the command line."""

import json

import pytest

SRT = """1
00:00:01,000 --> 00:00:02,500 X1:10 X2:20
{\\an8}<i>«We» flew to «New»</i>

2
00:00:02,500 --> 00:00:04,000
<font color="Red">«York» and then
went home.</font>

3
00:00:05,000 --> 00:00:06,000
- «Did» you see «Maria»?
- «Yes», «I» did.
"""
VTT = """WEBVTT - london news
Kind: captions

NOTE we met in paris
and rome

STYLE
::cue(b) { color: red }

intro-paris
00:01.000 --> 00:02.500 align:start line:0
<v john smith>«We» met in <c.red>«Paris»</c> &amp; <00:01.500>then

00:02.500 --> 00:04.000
went to «London».
"""
WHISPER = r"""{"text": " «We» flew to «New York» and then went home. «\u00c9»mile stayed.",
 "segments": [
  {"id": 0, "start": 0.00, "end": 1.5e0, "text": " «We» flew to «New»", "tokens": [1, 2],
   "words": [{"word": " «We»", "start": 0}, {"word": " flew"}, {"word": " to"}, {"word": " «New»"}]},
  {"id": 1, "start": 1.5, "end": 3, "text": " «York» and then went home. «\u00c9»mile stayed."}],
 "language": "english"}""".replace("«\\u00c9»", "«É»")
VOSK = """{
  "partial" : "«We» flew"
}
{
  "result" : [{"conf" : 1.000000, "end" : 0.5, "start" : 0.1, "word" : "«We»"}, {"word" : "flew"}, {"word" : "to"},
    {"end" : 1.5, "word" : "«New»"}],
  "text" : "«We» flew to «New»"
}
{"result": [{"start": 1.5, "end": 2, "word": "«York»"}, {"word": "today", "end": 3}], "text": "«York» today"}
{"text": ""}
"""
# The input has what stands between « and » in lower case. All else must stay as it is.
DOCUMENTS = {
    "a.srt": (SRT, []),
    "a.vtt": (VTT, []),
    "whisper.json": (WHISPER, []),
    "whisper.tsv": ("start\tend\ttext\n0\t1500\t«We» flew to «New»\n1500\t3000\t«York» and then went home.\n", []),
    "vosk.json": (VOSK, []),
    "a.csv": (
        'id,text,city\n"007","«We» met, in ""«Paris»""\ntoday.",london\n8,,rome\n\n9,«I» left «Rome».\n',
        ["text"],
    ),
    "semicolons.csv": ('sep=;\nname;text\n"a;b";«We» met in «Paris», too.\n', ["text"]),
    "titled.csv": ("london export\n\nid,Text\n1,«We» met in «Paris».\n", ["text"]),
    "one-column.csv": ("text\n«We» met, at last, in «Paris».\n", ["text"]),
    "a.tsv": ('id\ttext\nrome\t"«We» met in «Paris»\nlondon\t«I» left «Rome».\n', ["text"]),
    "a.jsonl": (
        '{"id":1.50,  "text":"«We» met\\nin «Paris» at a caf\\u00e9\\/bar \\ud83d\\ude00", "city": "london"}\n\n'
        '{"text": null}\n{"other": "rome"}\n',
        ["text"],
    ),
    "nested.jsonl": ('{"text": "rome", "message": {"body": "«We» met in «Paris»."}}\n', ["message.body"]),
    "array.json": ('[\n {"text": "«We» met in «Paris».", "a": "rome"},\n {"text": "«I» left."}\n]\n', ["text"]),
}


def before_and_after(marked):
    parts = marked.replace("»", "«").split("«")
    return "".join(part.lower() if index % 2 else part for index, part in enumerate(parts)), "".join(parts)


def records(outcome):
    assert (outcome.status, outcome.errors) == (0, "")
    rows = [json.loads(line) for line in outcome.output.splitlines()]
    for row in rows:
        assert all(entity["word"] == row["text"][entity["start"] : entity["end"]] for entity in row["entities"])
    return rows


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.usefixtures("stub_models")
def test_only_the_text_changes_in_a_file_or_a_pipe(cli, write, name, line_end):
    marked, field = DOCUMENTS[name]
    before, after = (text.replace("\n", line_end) for text in before_and_after(marked))
    options = ["--field", *field] if field else []
    assert cli("truecase", write(name, before), *options).output.decode() == after
    assert cli("truecase", *options, stdin=before.encode()).output.decode() == after


@pytest.mark.usefixtures("stub_models")
def test_a_json_escape_stays_an_escape(cli):
    result = cli("truecase", "--field", "text", stdin=rb'{"text": "\u00e9mile left."}')
    assert result.output == rb'{"text": "\u00c9mile left."}'


@pytest.mark.parametrize(
    ("name", "times"), [("a.srt", (1, 4)), ("whisper.json", (0, 3)), ("whisper.tsv", (0, 3)), ("vosk.json", (0.1, 3))]
)
@pytest.mark.usefixtures("stub_models")
def test_entities_get_the_times_of_their_cues(cli, write, name, times):
    rows = records(cli("tag", write(name, before_and_after(DOCUMENTS[name][0])[0])))
    entity = rows[0]["entities"][0]
    assert (entity["word"].split(), entity["start_time"], entity["end_time"]) == (["new", "york"], *times)


@pytest.mark.usefixtures("stub_models")
def test_each_cue_has_its_own_times(cli):
    rows = records(cli("tag", stdin=before_and_after(VTT)[0].encode()))
    entities = [(entity["word"], entity["start_time"], entity["end_time"]) for r in rows for entity in r["entities"]]
    assert entities == [("paris", 1, 2.5), ("london", 2.5, 4)]


@pytest.mark.usefixtures("stub_models")
def test_tag_keeps_a_rows_other_fields(cli, write):
    table = write("a.csv", "id,body,text,entities\n007,we met in paris,other,none\n")
    (row,) = records(cli("tag", table, "--field", "body"))
    assert [entity["word"] for entity in row.pop("entities")] == ["paris"]
    body = "we met in paris"
    assert row == {"id": "007", "body": body, "text": body, "input_text": "other", "input_entities": "none"}
    (row,) = records(cli("tag", "--field", "text", stdin=b'{"id": [1, {"a": null}], "text": "hello"}'))
    assert row == {"id": [1, {"a": None}], "text": "hello", "entities": []}


def test_min_score(cli):
    line = b"maria lopez left microsoft and moved to kenya"
    scores = sorted(entity["score"] for entity in records(cli("tag", stdin=line))[0]["entities"])
    kept = records(cli("tag", "--min-score", repr(scores[1]), stdin=line))[0]["entities"]
    assert sorted(entity["score"] for entity in kept) == scores[1:]


def test_tag_writes_an_object_for_each_line(cli):
    rows = records(cli("tag", stdin="we met in paris\r\n\r\nand\u2028so".encode()))
    assert [row["text"] for row in rows] == ["we met in paris", "", "and\u2028so"]


@pytest.mark.usefixtures("stub_models")
def test_conll_output(cli):
    result = cli("tag", "--format", "conll", stdin=b"we left new york.\n")
    assert result.output == b"we\tO\nleft\tO\nnew\tB-LOC\nyork\tI-LOC\n.\tO\n\n"


@pytest.mark.usefixtures("stub_models")
def test_joined_lines_run_on_to_an_empty_one(cli):
    text = b"we flew to new\nyork and then\nwent home.\n\nwe slept.\n"
    expected = b"We flew to New\nYork and then\nwent home.\n\nWe slept.\n"
    assert cli("truecase", "--lines", "joined", stdin=text).output == expected
    first, _ = records(cli("tag", "--lines", "joined", stdin=text))
    assert first["entities"][0]["word"] == "new\nyork"
    table = b"id,text\n1,we walked along the\n2,river today.\n"
    joined = cli("truecase", "--lines", "joined", "--field", "text", stdin=table)
    assert joined.output == b"id,text\n1,We walked along the\n2,river today.\n"


@pytest.mark.parametrize("first_line", ["[music] we begin", "{we begin}", "12", "[", "a,b"])
@pytest.mark.usefixtures("stub_models")
def test_prose_is_not_taken_for_another_format(cli, first_line):
    result = cli("truecase", stdin=f"{first_line}\nwe met in paris.\n".encode())
    assert result.output.endswith(b"\nWe met in Paris.\n")


@pytest.mark.parametrize(
    ("name", "content", "field", "cause"),
    [
        ("a.csv", "id,body\n1,a\n", "text", "a.csv: no field is named 'text'; the fields are: 'id', 'body'"),
        ("a.csv", "id,body\n1,a\n", None, "a.csv: name the field that holds the text with --field"),
        ("a.csv", "id,text\n1,a\n2,b,c\n", "text", "a.csv, line 3: 3 cells under a header of 2"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "text", "a.csv, line 2: a quoted cell is never closed"),
        ("a.jsonl", '{"body": "a"}\n', "text", "a.jsonl: no field is named 'text'; the fields are: 'body'"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "text", "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": ["a"]}\n', "text", "a.jsonl, line 2: the field 'text' holds a list"),
        ("a.ass", "[Events]\nDialogue: 0,soon\n", None, "a.ass, line 2: expected the fields"),
        ("a.ttml", "<tt>\n<body></tt>", None, "a.ttml, line 2: not valid XML"),
        ("a.ttml", '<!DOCTYPE tt [<!ENTITY a "b">]><tt/>', None, "a.ttml: it declares XML entities"),
        ("a.ctm", "a A 0.1 0.2 we\nhello\n", None, "a.ctm, line 2: expected a recording"),
        ("a.lrc", "hello\n", None, "a.lrc: holds no line with a time"),
        ("a.parquet", "hello\n", "text", "a.parquet: not a Parquet file"),
        ("a.xlsx", "hello\n", "text", "a.xlsx: not an Office file"),
        ("a.md", "hello\n", "text", "a.md: it is read as markdown, which has no fields"),
        ("a.json", "[" * 5000, "text", "a.json, line 1: the JSON is nested too deeply"),
        ("a.srt", "hello\n", None, "a.srt: holds no cue"),
        ("a.tsv", "start\tend\ttext\nhello\n", None, "a.tsv, line 2: expected a start"),
    ],
)
def test_faults_name_the_file_the_line_and_the_cause(cli, write, tmp_path, name, content, field, cause):
    result = cli("truecase", write(name, content), "-o", tmp_path / "out", *(["--field", field] if field else []))
    assert result.status == 1 and cause in result.errors and result.errors.count("\n") == 1
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_json_file_of_byte_order_marks_alone(cli, write):
    assert cli("truecase", write("a.json", "\ufeff\ufeff")) == (0, "\ufeff\ufeff".encode(), "")
