"""A file of each format with a place in every kind of string that it can hold, and an independent parser for it.

`make` asks its argument for each string: `fill("text")` for one that may have spaces, and `fill("word")` otherwise.
A parser fails on a file that is not valid, and gives all its strings.
"""

import csv
import datetime
import html
import io
import json
import re
import tomllib
import zipfile
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

import docx
import html5lib
import openpyxl
import pyarrow
import pysubs2
import yaml
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls
from markdown_it import MarkdownIt
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.packaging.custom import StringProperty
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from pyarrow import parquet

from .samples import SAMPLES


class WholeFile(NamedTuple):
    format: str
    make: Callable
    parse: Callable


def template(text):
    """`«text»` and `«word»` are the places."""
    return lambda fill: re.sub("«(text|word)»", lambda place: fill(place[1]), text).encode()


def leaves(value):
    if isinstance(value, dict):
        return leaves([*value, *value.values()])
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list | tuple) else [str(value)]


def tree_strings(root):
    found = ["".join(root.itertext())]
    for element in root.iter():
        found += [element.text or "", element.tail or "", *map(unquote, element.attrib.values())]
    return found


def parse_text(content):
    return [content.decode()]


def parse_html(content):
    return tree_strings(html5lib.parse(content, namespaceHTMLElements=False, transport_encoding="utf-8"))


def parse_xml(content):
    builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
    return tree_strings(ElementTree.fromstring(content, ElementTree.XMLParser(target=builder)))


def parse_markdown(content):
    _, front, body = re.split(r"(?m)^(?:---|\+\+\+)\n", content.decode(), maxsplit=2)
    settings = yaml.safe_load(front) if content.startswith(b"---") else tomllib.loads(front)
    assert isinstance(settings["title"], str)
    rendered = MarkdownIt().enable("table").render(body)
    return [*leaves(settings), content.decode(), *parse_html(rendered.encode())]


def parse_cues(kind, count):
    def parse(content):
        events = pysubs2.SSAFile.from_string(content.decode(), kind)
        assert [event.start for event in events] == [1000 * second for second in range(1, count + 1)]
        assert kind != "ass" or {event.style for event in events} <= events.styles.keys()
        return [html.unescape(content.decode()), *(event.plaintext for event in events)]

    return parse


def parse_lrc(content):
    assert b"\n[00:01.00]" in content and b"\n[00:02.00]" in content
    return parse_text(content)


def parse_json(content):
    def keep_pairs(pairs):
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    return leaves([json.loads(line, object_pairs_hook=keep_pairs) for line in content.splitlines()])


def parse_table(delimiter, width):
    def parse(content):
        rows = list(csv.reader(io.StringIO(content.decode(), newline=""), delimiter=delimiter, strict=True))
        assert {len(row) for row in rows[1:]} == {width}
        return leaves(rows)

    return parse


def parse_ctm(content):
    rows = [line.split() for line in content.decode().splitlines() if not line.startswith(";;")]
    assert {len(row) for row in rows} == {8}
    return [content.decode(), " ".join(row[4] for row in rows)]


def make_ctm(fill):
    recording, speaker, words = fill("word"), fill("word"), fill("text").split()
    rows = [f"{recording} A {second}.0 0.5 {word} 0.9 lex {speaker}\n" for second, word in enumerate(words)]
    return f";; {fill('text')}\n{''.join(rows)}".encode()


def make_ass(fill):
    style = fill("word")
    return f"""[Script Info]
; {fill("text")}
Title: {fill("text")}
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, Underline, \
StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, MarginR, MarginV, Encoding
Style: {style},Arial,20,&H00000000,&H00000000,&H00000000,&H00000000,0,0,0,0,100,100,0,0,1,2,2,2,10,10,10,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.00,{style},{fill("text")},0,0,0,{fill("word")},{{\\pos(1920,1080)}}{fill("text")}
Comment: 0,0:00:02.00,0:00:03.00,{style},,0,0,0,,{fill("text")} {{{fill("text")}}}
""".encode()


def make_parquet(fill):
    columns = {
        "text": pyarrow.array([fill("text"), None]).dictionary_encode(),
        "parts": [[{"note": fill("text"), "day": datetime.date(2020, 1, 2)}], None],
        "tags": pyarrow.array([[("a", fill("text"))], []], pyarrow.map_(pyarrow.string(), pyarrow.string())),
        "raw": [fill("text").encode(), None],
        "words": [fill("text").split(), []],
    }
    metadata = {"note": fill("text"), "more": json.dumps({"by": fill("text")})}
    parquet.write_table(pyarrow.table(columns, metadata=metadata), stored := io.BytesIO())
    return stored.getvalue()


def parse_parquet(content):
    table = parquet.read_table(io.BytesIO(content))
    assert table["parts"][0][0]["day"].as_py() == datetime.date(2020, 1, 2)
    stored = parquet.read_metadata(io.BytesIO(content))
    statistics = [stored.row_group(0).column(index).statistics.max for index in range(stored.num_columns)]
    return [*leaves([table.to_pylist(), table.schema.metadata, statistics]), " ".join(table["words"][0].as_py())]


def make_xlsx(fill):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in ([fill("text")], ["id", "note", "copy"], [1, fill("text"), f'="{fill("text")}"&B3'], [2, fill("word")]):
        sheet.append(row)
    sheet["B3"].comment = Comment(fill("text"), fill("text"))
    sheet["B4"].hyperlink = f"https://example.com/{fill('word')}"
    sheet["B4"].hyperlink.tooltip = fill("text")
    sheet.oddHeader.center.text = fill("text")
    sheet.add_data_validation(DataValidation("list", f'"{fill("text")}"', prompt=fill("text"), sqref="B4"))
    chart = BarChart()
    chart.add_data(Reference(sheet, min_col=1, min_row=3, max_row=4))
    chart.title = fill("text")
    sheet.add_chart(chart)
    workbook.defined_names["greeting"] = DefinedName("greeting", attr_text=f'"{fill("text")}"', comment=fill("text"))
    workbook.properties.creator, workbook.properties.title = fill("text"), fill("text")
    workbook.custom_doc_props.append(StringProperty(name="owner", value=fill("text")))
    workbook.create_sheet("Hidden").append([fill("text")])
    workbook["Hidden"].sheet_state = "hidden"
    workbook.save(stored := io.BytesIO())
    return stored.getvalue()


def parse_xlsx(content):
    workbook = openpyxl.load_workbook(io.BytesIO(content))
    assert [cell.value for cell in workbook.active[2]] == ["id", "note", "copy"] and workbook.active["A3"].value == 1
    archive = zipfile.ZipFile(io.BytesIO(content))
    return [text for name in archive.namelist() for text in parse_xml(archive.read(name))]


def make_docx(fill):
    document = docx.Document()
    document.add_heading(fill("text"))
    paragraph, text = document.add_paragraph(), fill("text")
    runs = [paragraph.add_run(text[:12]), paragraph.add_run(text[12:])]
    document.add_comment(runs, fill("text"), author=fill("text"))
    document.add_table(1, 1).cell(0, 0).text = fill("text")
    section = document.sections[0]
    section.header.paragraphs[0].text, section.footer.paragraphs[0].text = fill("text"), fill("text")
    document.core_properties.author, document.core_properties.title = fill("text"), fill("text")
    link = document.part.relate_to(f"https://example.com/{fill('word')}", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    tracked = f"""<w:p {nsdecls("w", "r")}><w:hyperlink r:id="{link}"><w:r><w:t>a link</w:t></w:r></w:hyperlink>
        <w:del w:id="1" w:author="{fill("text")}"><w:r><w:delText>{fill("text")}</w:delText></w:r></w:del>
        <w:r><w:instrText>HYPERLINK "https://example.com/{fill("word")}"</w:instrText></w:r></w:p>"""
    document.element.body.insert(0, docx.oxml.parse_xml(tracked))
    document.save(stored := io.BytesIO())
    return stored.getvalue()


def parse_docx(content):
    assert len(docx.Document(io.BytesIO(content)).paragraphs[2].runs) >= 2
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
    # The template's thumbnail and custom XML are dropped, and with them the entries that list them.
    kept = [name for name in parts if name.startswith(("word/", "docProps/"))]
    return [text for name in kept for text in parse_xml(archive.read(name)) if not re.search("customXml|^rId|^$", text)]


def recogniser(name):
    """Its sample, with what a service may add."""

    def make(fill):
        stored = json.loads(SAMPLES[name].make(fill("text")))
        added = {"title": fill("text"), "source": fill("word"), "topics": [{"text": fill("text")}]}
        # Vosk's and OpenAI's results are told by having no other keys.
        return json.dumps(stored | {{"vosk.json": "spk", "default.json": "usage"}.get(name, "added"): added}).encode()

    def parse(content):
        return [*parse_json(content), *SAMPLES[name].read(content)[0]]

    return WholeFile("json", make, parse)


_HTML = """<!DOCTYPE html>
<html lang="en"><head><title>«text»</title><meta name="description" content="«text»">
<style>/* «text» */ p::after { content: "«text»"; font-family: Arial }</style>
<script>// «text»
var user = {note: "«text»", size: 12};</script></head>
<body><!-- «text» --><p id="«word»" title='«text»' data-user=«word»>«text» <code>«text»</code></p>
<a href="https://example.com/?q=«word»&amp;n=1"><img alt="«text»" src="«word»"></a><pre>«text»</pre>
<ruby>a<rt>«text»</ruby><textarea>«text»</textarea><input value="«text»"><svg><text>«text»</text></svg>
<template><p>«text»</p></template><my-tag>«text»</my-tag><p>last <a title="«text»
"""
_MARKDOWN_BODY = """# «text»

«text» `«text»` [«text»](https://example.com/«word» "«text»") <https://example.com/«word»> <!-- «text» -->
<span title="«text»">a</span> ![«text»][«word»]

```sh
«text»
```

    «text»

<div title="«text»">«text»</div>

| a | b |
|---|---|
| «text» | c | «text» |

[link]: https://example.com/«word» "«text»"
"""
_TTML = """<?xml version="1.0"?>
<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttm="http://www.w3.org/ns/ttml#metadata"><!-- «text» -->
<head><metadata><ttm:title>«text»</ttm:title>
<ttm:agent xml:id="a"><ttm:name>«text»</ttm:name></ttm:agent></metadata></head>
<body><div title="«text»"><p begin="1s" end="2s" ttm:role="«word»"><metadata>«text»</metadata>«text»
<span title="«text»"><![CDATA[«text»]]></span><!-- «text» --></p></div></body></tt>
"""
_VTT = """WEBVTT - «text»
Kind: captions

NOTE «text»
«text»

STYLE
::cue(v[voice="«text»"]) { color: red }

«word»
00:01.000 --> 00:02.000 align:start
<v.loud «text»>«text» <ruby>a<rt>«text»</rt></ruby>

00:02.000 --> 00:03.000
{"note": "«text»"}
"""
_ROW = '{"id": "«word»", "a": {"b": ["«text»", {"«word»": 1}]}, "text": "«text»"}\n'
WHOLE_FILES = {
    "a.txt": WholeFile(
        "text", template("«text»\n`«text»` <«word»> https://example.com/«word»\n[«text»]\n"), parse_text
    ),
    "a.html": WholeFile("html", template(_HTML), lambda content: [*parse_html(content), content.decode()]),
    "a.md": WholeFile(
        "markdown",
        template(f"---\ntitle: «text»\ntags: [«text», '«text»']  # «text»\nnote: |\n  «text»\n---\n{_MARKDOWN_BODY}"),
        parse_markdown,
    ),
    "toml.md": WholeFile("markdown", template('+++\ntitle = "«text»"  # «text»\n+++\n«text»\n'), parse_markdown),
    "a.srt": WholeFile(
        "srt", template("«text»\n\n1\n00:00:01,000 --> 00:00:02,000\n<i>«text»</i> <«word»>\n"), parse_cues("srt", 1)
    ),
    "a.vtt": WholeFile("vtt", template(_VTT), parse_cues("vtt", 2)),
    "a.sbv": WholeFile("sbv", template("«text»\n\n0:00:01.000,0:00:02.000\n«text»\n"), parse_text),
    "a.ass": WholeFile("ass", make_ass, parse_cues("ass", 2)),
    "a.lrc": WholeFile("lrc", template("[ti:«text»]\n«text»\n[00:01.00]«text»\n[00:02.00]\n"), parse_lrc),
    "a.ttml": WholeFile("ttml", template(_TTML), parse_xml),
    "a.srv3": WholeFile(
        "timedtext",
        template('<timedtext format="3"><!-- «text» --><body><p t="1" d="9"><s>«text»</s></p></body></timedtext>'),
        parse_xml,
    ),
    "otter.txt": WholeFile("transcript", template("«text»\n\nSpeaker 1  0:03\n«text»\n«text»\n"), parse_text),
    "a.docx": WholeFile("docx", make_docx, parse_docx),
    "a.csv": WholeFile("table", template('«text»\nid,note,more\n«word»,«text»,"«text»"\n2,a,b\n'), parse_table(",", 3)),
    "no-header.tsv": WholeFile("table", template("1\t«text»\n2\t«text»\n"), parse_table("\t", 2)),
    "whisper.tsv": WholeFile("whisper-tsv", template("start\tend\ttext\n0\t9\t«text»\n"), parse_table("\t", 3)),
    "a.jsonl": WholeFile("rows", template(_ROW * 2), parse_json),
    "array.json": WholeFile("json", template(f"[{_ROW.strip()}]"), parse_json),
    "text": WholeFile("kaldi", template("utt1-«word» «text»\n«text»\n"), parse_text),
    "a.ctm": WholeFile("ctm", make_ctm, parse_ctm),
    "a.parquet": WholeFile("parquet", make_parquet, parse_parquet),
    "a.xlsx": WholeFile("xlsx", make_xlsx, parse_xlsx),
}
WHOLE_FILES |= {
    name: recogniser(name)
    for name, sample in SAMPLES.items()
    if sample.format == "json" and not sample.field and name != "snippets.json"
}
