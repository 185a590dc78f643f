"""A file of each format from lines of words, and the time that reading and rewriting it takes without any model."""

import io
import json
import re
import time
from collections.abc import Callable, Sequence
from itertools import pairwise

from hf_truecase.documents.base import ReadOptions
from hf_truecase.documents.conversion import Rewriting
from hf_truecase.storage.reading import Source
from hf_truecase.text.casings import title
from hf_truecase.text.edits import Edit, Passage, case_edits, compose

Maker = Callable[[Sequence[str]], str | bytes]


def _rows(row: str, before: str = "", after: str = "") -> Maker:
    """`row` may hold {text}, {n}, and the times {a} and {b}."""

    def clock(second: int) -> str:
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"

    return lambda lines: (
        before + "".join(row.format(text=text, n=n, a=clock(n), b=clock(n + 1)) for n, text in enumerate(lines)) + after
    )


def _words(lines: Sequence[str], key: str) -> list[dict[str, object]]:
    return [{key: word, "start": at, "end": at + 1} for at, word in enumerate(" ".join(lines).split())]


def _whisper(lines: Sequence[str], whole: str) -> str:
    return json.dumps({"text": whole, "segments": [{"text": line, "words": _words([line], "word")} for line in lines]})


def _aws(lines: Sequence[str]) -> str:
    items = [
        {"alternatives": [word], "start_time": word["start"], "end_time": word["end"]}
        for word in _words(lines, "content")
    ]
    return json.dumps({"results": {"transcripts": [{"transcript": " ".join(lines)}], "items": items}})


def _deepgram(lines: Sequence[str]) -> str:
    channel = {"alternatives": [{"transcript": " ".join(lines), "words": _words(lines, "word")}]}
    return json.dumps({"results": {"channels": [channel], "utterances": [{"transcript": line} for line in lines]}})


def _rolling(lines: Sequence[str]) -> str | bytes:
    return _rows("{a}.000 --> {b}.000\n{text}\n\n", "WEBVTT\n\n")(list(map("\n".join, pairwise(lines))))


def _parquet(lines: Sequence[str]) -> bytes:
    import pyarrow
    from pyarrow import parquet

    parquet.write_table(pyarrow.table({"text": lines}), stored := io.BytesIO())
    return stored.getvalue()


def _xlsx(lines: Sequence[str]) -> bytes:
    import openpyxl

    sheet = (workbook := openpyxl.Workbook(write_only=True)).create_sheet()
    for text in ("text", *lines):
        sheet.append([text])
    workbook.save(stored := io.BytesIO())
    return stored.getvalue()


def _docx(lines: Sequence[str]) -> bytes:
    import docx

    document = docx.Document()
    for text in lines:
        document.add_paragraph(text)
    document.save(stored := io.BytesIO())
    return stored.getvalue()


# Each with its format, and whether it has a field.
FILES: dict[str, tuple[str, bool, Maker]] = {
    "Plain text": ("text", False, _rows("{text}\n")),
    "SRT": ("srt", False, _rows("{n}\n{a},000 --> {b},000\n<i>{text}</i>\n\n")),
    "WebVTT": ("vtt", False, _rows("{a}.000 --> {b}.000\n<v {n}>{text}\n\n", "WEBVTT\n\n")),
    "Rolling WebVTT": ("vtt", False, _rolling),
    "SBV": ("sbv", False, _rows("{a}.000,{b}.000\n{text}\n\n")),
    "ASS": ("ass", False, _rows("Dialogue: 0,{a}.00,{b}.00,,,0,0,0,,{text}\n", "[Events]\n")),
    "LRC": ("lrc", False, _rows("[00:01.00]{text}\n")),
    "TTML": ("ttml", False, _rows('<p begin="{a}" end="{b}">{text}</p>\n', "<tt><body>", "</body></tt>")),
    "YouTube's XML": ("timedtext", False, _rows('<p t="{n}000" d="900">{text}</p>\n', "<timedtext>", "</timedtext>")),
    "Timed transcript": ("transcript", False, _rows("Speaker 1  {a}\n{text}\n\n")),
    "Word": ("docx", False, _docx),
    "HTML": ("html", False, _rows("<p><b>{text}</b></p>\n")),
    "Markdown": ("markdown", False, _rows("- *{text}*\n\n")),
    "Kaldi": ("kaldi", False, _rows("utt{n} {text}\n")),
    "CTM": ("ctm", False, lambda lines: _rows("call A {n}.0 0.5 {text}\n")(" ".join(lines).split())),
    "CSV": ("table", True, _rows("{n},{text}\n", "id,text\n")),
    "TSV with open quotes": ("table", True, _rows('{n}\t"{text}\n', "id\ttext\n")),
    "JSONL": ("rows", True, _rows('{{"id": {n}, "text": "{text}"}}\n')),
    "Parquet": ("parquet", True, _parquet),
    "XLSX": ("xlsx", True, _xlsx),
    "Whisper's TSV": ("whisper-tsv", False, _rows("{n}\t{n}\t{text}\n", "start\tend\ttext\n")),
    "Whisper's JSON": ("json", False, lambda lines: _whisper(lines, " ".join(lines))),
    "The same, with another full text": ("json", False, lambda lines: _whisper(lines, " uh ".join(lines[::2]))),
    "Vosk": (
        "json",
        False,
        lambda lines: "".join(json.dumps({"text": line, "result": _words([line], "word")}) for line in lines),
    ),
    "AWS Transcribe": ("json", False, _aws),
    "Deepgram": ("json", False, _deepgram),
    "AssemblyAI": ("json", False, lambda lines: json.dumps({"text": " ".join(lines), "words": _words(lines, "text")})),
}


def _edit(passages: Sequence[Passage]) -> list[list[Edit]]:
    """As many edits as a punctuator makes."""
    edits = []
    for text, *_ in passages:
        marks = [Edit(word.end(), word.end(), ",") for word in re.finditer(r"\w{8,}(?=\s)", text)]
        edits.append(compose(text, case_edits(text, title(text)), marks))
    return edits


def seconds_to_rewrite(name: str, lines: Sequence[str], rounds: int) -> float:
    form, has_field, make = FILES[name]
    made = make([re.sub(r"[^\w ]", "", line) for line in lines])
    content, options, times = (
        made if isinstance(made, bytes) else made.encode(),
        ReadOptions(("text",) * has_field, format=form),
        [],
    )
    for _ in range(rounds):
        start = time.process_time()
        Rewriting(_edit, recases=True).run(Source(io.BytesIO(content), name), options, io.BytesIO(), lambda _: None)
        times.append(time.process_time() - start)
    return min(times)
