"""A file of each format around a given text, and an independent parser that reads it back.

A reader gives each copy of the text, and all else that the file holds.
"""

import csv
import datetime
import decimal
import html
import io
import json
import re
from collections.abc import Callable
from typing import NamedTuple
from xml.etree import ElementTree

import docx
import html5lib
import openpyxl
import pyarrow
import pysubs2
from markdown_it import MarkdownIt
from pyarrow import parquet


class Sample(NamedTuple):
    format: str
    field: str | None
    make: Callable[[str], str | bytes]
    read: Callable[[bytes], tuple[list[str], object]]


def cues(kind):
    def read(content):
        events = pysubs2.SSAFile.from_string(content.decode(), kind, keep_unknown_html_tags=True)
        texts = [event.plaintext if kind == "ass" else html.unescape(event.plaintext) for event in events]
        return texts, [(event.start, event.end, event.style, event.name) for event in events]

    return read


def lines(pattern):
    """For the formats that are no more than a pattern, whose group is the text."""

    def read(content):
        return list(map(html.unescape if "," in pattern else str, re.findall(pattern, content.decode()))), re.sub(
            pattern, "", content.decode()
        )

    return read


def cells(delimiter, **dialect):
    def read(content):
        header, *rows = csv.reader(
            io.StringIO(content.decode(), newline=""), delimiter=delimiter, strict=True, **dialect
        )
        assert all(len(row) == len(header) for row in rows)
        return [row.pop(header.index("text")) for row in rows], (header, rows)

    return read


def at(*paths, gap=" "):
    """A copy of the text is the strings at a path, which goes through any lists."""

    def take(value, key, *rest):
        if isinstance(value, list):
            return [text for item in value for text in take(item, key, *rest)]
        found = take(value[key], *rest) if rest else value.pop(key)
        return found if isinstance(found, list) else [found]

    def read(content):
        stored = [json.loads(line) for line in content.splitlines()]
        return [gap.join(take(stored, *path.split("."))) for path in paths], stored

    return read


def timed(text, key, scale=1, **more):
    return [{key: word, "start": at * scale, "end": (at + 1) * scale, **more} for at, word in enumerate(text.split())]


def aws(text):
    items = [
        {"type": "pronunciation", "alternatives": [{"content": word}], "start_time": f"{at}.0", "end_time": f"{at}.5"}
        for at, word in enumerate(text.split())
    ]
    results = {"transcripts": [{"transcript": text}], "items": items, "audio_segments": [{"transcript": text}]}
    return {"jobName": "call", "results": results | {"channel_labels": {"channels": [{"items": items}]}}}


def deepgram(text):
    words = [word | {"punctuated_word": word["word"]} for word in timed(text, "word", speaker=0)]
    paragraphs = {"transcript": text, "paragraphs": [{"sentences": [{"text": text}]}]}
    channel = {"alternatives": [{"transcript": text, "words": words, "paragraphs": paragraphs}]}
    return {"results": {"channels": [channel], "utterances": [{"channel": 0, "transcript": text, "words": words}]}}


def assembly(text):
    words = timed(text, "text", 1000, speaker="A")
    return {
        "id": "a1",
        "status": "completed",
        "text": text,
        "words": words,
        "utterances": [{"text": text, "words": words}],
    }


def whisper_cpp(text):
    tokens = [{"text": part} for word in text.split() for part in (f" {word[:2]}", word[2:]) if part]
    return {"model": {}, "transcription": [{"offsets": {"from": 0, "to": 900}, "text": text, "tokens": tokens}]}


def read_whisper_cpp(content):
    (segment,) = (stored := json.loads(content))["transcription"]
    return [segment.pop("text"), "".join(token.pop("text") for token in segment["tokens"])], stored


def google(text):
    words = [{"word": word, "startTime": f"{at}s", "endTime": f"{at}.500s"} for at, word in enumerate(text.split())]
    return {"results": [{"alternatives": [{"transcript": text, "words": words}], "languageCode": "en-us"}]}


def azure(text):
    forms = {"lexical": text, "itn": text, "maskedITN": text, "display": text}
    words = [{"word": word, "offsetInTicks": at * 1e7, "durationInTicks": 5e6} for at, word in enumerate(text.split())]
    phrase = {"channel": 0, "offsetInTicks": 0.0, "durationInTicks": 9e7, "nBest": [forms | {"words": words}]}
    return {"duration": "PT9S", "combinedRecognizedPhrases": [forms | {"channel": 0}], "recognizedPhrases": [phrase]}


def azure_fast(text):
    words = [
        {"text": word, "offsetMilliseconds": at * 1000, "durationMilliseconds": 500}
        for at, word in enumerate(text.split())
    ]
    phrase = {"offsetMilliseconds": 0, "durationMilliseconds": 9000, "text": text, "words": words}
    return {"durationMilliseconds": 9000, "combinedPhrases": [{"text": text}], "phrases": [phrase]}


def azure_short(text):
    words = [{"Word": word, "Offset": at * 10**7, "Duration": 5 * 10**6} for at, word in enumerate(text.split())]
    best = {"Lexical": text, "Display": text, "Words": words}
    return {"RecognitionStatus": "Success", "Offset": 0, "Duration": 9 * 10**7, "DisplayText": text, "NBest": [best]}


def speechmatics(text):
    results = [
        {"type": "word", "start_time": at, "end_time": at + 0.5, "alternatives": [{"content": word, "speaker": "S1"}]}
        for at, word in enumerate(text.split())
    ]
    return {"format": "2.9", "metadata": {"type": "transcription"}, "results": results}


def rev(text):
    elements = []
    for at, word in enumerate(text.split()):
        elements += [{"type": "text", "value": word, "ts": at, "end_ts": at + 0.5}, {"type": "punct", "value": " "}]
    return {"monologues": [{"speaker": 0, "elements": elements}]}


def pieces(text):
    return [part for word in text.split() for part in (f" {word[:2]}", word[2:]) if part]


def sherpa_onnx(text):
    starts = [at / 2 for at in range(len(pieces(text)))]
    return {"lang": "", "text": f" {text}", "timestamps": starts, "tokens": pieces(text), "words": []}


def in_pieces(make, whole, *spelled):
    """Its copies at the paths `spelled` hold their own spaces."""

    def read(content):
        texts, stored = at(*whole, *spelled, gap="\0")(content)
        return [text.replace("\0", "") for text in texts], stored

    return Sample("json", None, lambda text: json.dumps(make(text)), read)


def recogniser(make, *paths):
    return Sample("json", None, lambda text: json.dumps(make(text)), at(*paths))


def paragraphs(root):
    found = [element for element in root.iter() if str(element.tag).rpartition("}")[2] == "p"]
    texts = ["".join(element.itertext()) for element in found]
    for element in (inner for outer in found for inner in outer.iter()):
        element.text = element.tail = None
    return texts, ElementTree.tostring(root)


def read_ctm(content):
    rows = [line.split() for line in content.decode().splitlines()]
    return [" ".join(row.pop(4).replace("_", " ") for row in rows).replace(" @", "")], rows


def make_parquet(text):
    others = {"n": pyarrow.array([1, None], pyarrow.int8()), "cost": [decimal.Decimal("1.50"), None]}
    others["parts"] = [[{"text": text, "day": datetime.date(2020, 1, 2)}], None]
    table = pyarrow.table({"text": pyarrow.array([text, None]).dictionary_encode(), **others}, metadata={"a": "b"})
    parquet.write_table(table, stored := io.BytesIO())
    return stored.getvalue()


def read_parquet(content, is_nested=False):
    table = parquet.read_table(io.BytesIO(content))
    rows = table.to_pylist()
    return [(rows[0]["parts"][0] if is_nested else rows[0]).pop("text")], (rows, table.schema, table.schema.metadata)


def make_xlsx(text):
    workbook = openpyxl.Workbook()
    for row in (["Calls"], ["id", "text", "copy", "day"], [7, text, text, datetime.date(2020, 1, 2)], ["=A3*2", 1.5]):
        workbook.active.append(row)
    workbook.create_sheet("Notes").append([text])
    workbook.save(stored := io.BytesIO())
    return stored.getvalue()


def read_xlsx(content):
    workbook = openpyxl.load_workbook(io.BytesIO(content))
    others = [
        (cell.value, cell.data_type, cell.number_format)
        for sheet in workbook
        for row in sheet
        for cell in row
        if cell.coordinate != "B3"
    ]
    return [workbook.active["B3"].value], others


def make_docx(text):
    """Its runs part in the middle of a word."""
    document = docx.Document()
    paragraph = document.add_paragraph()
    paragraph.add_run(text[:4]).bold = True
    paragraph.add_run(text[4:])
    document.sections[0].header.paragraphs[0].text = "a header"
    document.save(stored := io.BytesIO())
    return stored.getvalue()


def read_docx(content):
    document = docx.Document(io.BytesIO(content))
    (paragraph,) = document.paragraphs
    return [paragraph.text], ([run.bold for run in paragraph.runs], document.sections[0].header.paragraphs[0].text)


def elevenlabs(text):
    words = []
    for word in timed(text, "text", type="word", speaker_id="speaker_0"):
        words += [word, word | {"text": " ", "type": "spacing", "start": word["end"]}]
    return {"language_code": "eng", "language_probability": 1.0, "text": text, "words": words[:-1]}


def json3(text):
    segs = [{"utf8": " " * bool(at) + word, "tOffsetMs": 500 * at} for at, word in enumerate(text.split())]
    return {"wireMagic": "pb3", "events": [{"tStartMs": 0, "dDurationMs": 9000, "segs": segs}]}


def parse_html(markup):
    return paragraphs(html5lib.parse(markup, namespaceHTMLElements=False))


_TTML = '<?xml version="1.0"?>\n<tt xmlns="http://www.w3.org/ns/ttml"><body><div>{}</div></body></tt>\n'
_FORMS = ("itn", "maskedITN", "display")
SAMPLES = {
    "a.txt": Sample("text", None, "{}\n".format, lines(r"(.+)")),
    "a.srt": Sample("srt", None, "1\n00:00:01,000 --> 00:00:02,000\n<i>{}</i>\n".format, cues("srt")),
    "a.vtt": Sample("vtt", None, "WEBVTT\n\n00:01.000 --> 00:02.000\n{}\n".format, cues("vtt")),
    "a.sbv": Sample("sbv", None, "0:00:01.000,0:00:02.000\n{}\n".format, lines(r"(?<=,0:00:02.000\n)(.+)")),
    "a.ass": Sample(
        "ass",
        None,
        "[Script Info]\nTitle: a b\n\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,top,ann,0,0,0,,{{\\i1}}{}\n".format,
        cues("ass"),
    ),
    "a.lrc": Sample("lrc", None, "[ar:the band]\n[00:01.00]{}\n".format, lines(r"(?<=01.00\])(.+)")),
    "a.ttml": Sample(
        "ttml",
        None,
        lambda text: _TTML.format(f'<p begin="1s" end="2s" title="é>"><span style="big">{text}</span></p><p/>'),
        lambda content: (lambda texts, rest: (texts[:1], rest))(*paragraphs(ElementTree.fromstring(content))),
    ),
    "a.srv3": Sample(
        "timedtext",
        None,
        '<?xml version="1.0"?>\n<timedtext format="3"><body><p t="1000" d="900">{}</p></body></timedtext>\n'.format,
        lambda content: paragraphs(ElementTree.fromstring(content)),
    ),
    "otter.txt": Sample(
        "transcript",
        None,
        "Speaker 1  0:03\n{}\n\nSpeaker 2  0:09\n".format,
        lines(r"(?s)(?<=0:03\n)(.+)(?=\n\nSp)"),
    ),
    "a.docx": Sample("docx", None, make_docx, read_docx),
    "a.html": Sample(
        "html",
        None,
        '<!DOCTYPE html>\n<script>var a = "<p>b"</script><p class="big"><b>{}</b></p><pre>x = y</pre>\n'.format,
        lambda content: parse_html(content.decode()),
    ),
    "a.md": Sample(
        "markdown",
        None,
        "---\nname: a\n---\n```\nx = y\n```\n\n> [{}](/docs 'the guide')\n\n    z = 1\n".format,
        lambda content: parse_html(MarkdownIt().render(content.decode())),
    ),
    "a.csv": Sample("table", "text", 'id,text,n\nab,{0},2\ncd,"{0}",3\n'.format, cells(",")),
    "semicolons.csv": Sample("table", "text", "id;text\r\n1;{}\r\n".format, cells(";")),
    "one.csv": Sample("table", "text", "text\n{}\n".format, cells(",")),
    "a.tsv": Sample("table", "text", "text\tid\n{}\t1\n".format, cells("\t")),
    "a.parquet": Sample("parquet", "text", make_parquet, read_parquet),
    "nested.parquet": Sample("parquet", "parts[].text", make_parquet, lambda content: read_parquet(content, True)),
    "a.xlsx": Sample("xlsx", "text", make_xlsx, read_xlsx),
    "a.jsonl": Sample("rows", "text", lambda text: json.dumps({"id": "ab", "text": text}), at("text")),
    "list.json": Sample("json", "a[].b", lambda text: json.dumps({"a": [{"b": text, "c": "d"}]}), at("a.b")),
    "text": Sample("kaldi", None, "utt1-a {}\n".format, lines(r"(?<=utt1-a )(.+)")),
    "a.ctm": Sample(
        "ctm",
        None,
        lambda text: "".join(f"rec a {at}.0 0.5 {word} 0.9\n" for at, word in enumerate(text.split())),
        read_ctm,
    ),
    "whisper.tsv": Sample(
        "whisper-tsv", None, "start\tend\ttext\n0\t9\t{}\n".format, cells("\t", quoting=csv.QUOTE_NONE)
    ),
    "whisper.json": recogniser(
        lambda text: {"text": text, "segments": [{"text": text, "words": timed(text, "word")}], "language": "english"},
        *("text", "segments.text", "segments.words.word"),
    ),
    "openai.json": recogniser(
        lambda text: {"task": "a", "text": text, "words": timed(text, "word")}, "text", "words.word"
    ),
    "faster.jsonl": recogniser(
        lambda text: {"start": 0, "end": 9, "text": text, "words": timed(text, "word")}, "text", "words.word"
    ),
    "cpp.json": Sample("json", None, lambda text: json.dumps(whisper_cpp(text)), read_whisper_cpp),
    "vosk.json": recogniser(lambda text: {"result": timed(text, "word"), "text": text}, "text", "result.word"),
    "transcriber.json": recogniser(
        lambda text: {"schemaVersion": "2.0", "monologues": [{"terms": timed(text, "text")}], "text": [text]},
        *("text", "monologues.terms.text"),
    ),
    "aws.json": recogniser(
        aws,
        *("results.transcripts.transcript", "results.items.alternatives.content", "results.audio_segments.transcript"),
        "results.channel_labels.channels.items.alternatives.content",
    ),
    "deepgram.json": recogniser(
        deepgram,
        *(f"results.channels.alternatives.{path}" for path in ("transcript", "words.word", "words.punctuated_word")),
        *(f"results.channels.alternatives.paragraphs.{path}" for path in ("transcript", "paragraphs.sentences.text")),
        *(f"results.utterances.{path}" for path in ("transcript", "words.word", "words.punctuated_word")),
    ),
    "assembly.json": recogniser(assembly, "text", "words.text", "utterances.text", "utterances.words.text"),
    "google.json": recogniser(google, "results.alternatives.transcript", "results.alternatives.words.word"),
    "azure.json": recogniser(
        azure,
        *(f"{holder}.{form}" for holder in ("combinedRecognizedPhrases", "recognizedPhrases.nBest") for form in _FORMS),
        "recognizedPhrases.nBest.words.word",
    ),
    "azure-fast.json": recogniser(azure_fast, "combinedPhrases.text", "phrases.text", "phrases.words.text"),
    "azure-short.json": recogniser(azure_short, "DisplayText", "NBest.Display", "NBest.Words.Word"),
    "speechmatics.json": recogniser(speechmatics, "results.alternatives.content"),
    "elevenlabs.json": in_pieces(elevenlabs, ["text"], "words.text"),
    "a.json3": in_pieces(json3, [], "events.segs.utf8"),
    "snippets.json": recogniser(lambda text: [{"text": text, "start": 1.0, "duration": 2.0}], "text"),
    "rev.json": in_pieces(rev, [], "monologues.elements.value"),
    "sherpa.json": in_pieces(sherpa_onnx, ["text"], "tokens"),
    "default.json": in_pieces(
        lambda text: {"text": text, "logprobs": [{"token": piece, "logprob": -0.1} for piece in pieces(text)]},
        *(["text"], "logprobs.token"),
    ),
    "characters.json": in_pieces(
        lambda text: {"segments": [{"text": text, "chars": [{"char": character} for character in text]}]},
        *(["segments.text"], "segments.chars.char"),
    ),
    "server.json": in_pieces(
        lambda text: {"segments": [{"text": text, "words": [{"word": piece} for piece in pieces(text)]}]},
        *(["segments.text"], "segments.words.word"),
    ),
}


def content_of(name, text):
    return made if isinstance(made := SAMPLES[name].make(text), bytes) else made.encode()
