"""The formats that users' files are read in. A format's module is imported only for a file that may need it."""

import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import PurePath
from typing import Any, NamedTuple

from ..errors import InputError, located
from ..storage.reading import Source
from .base import BinaryReader, Document, ReadOptions
from .blocks import Block
from .not_prose import refuse_by_content, refuse_by_name


class Format(NamedTuple):
    """
    Attributes:
        place: The module and name of its `Reader`, or of its `BinaryReader`.
        opening: A pattern that its first line must match for its reader to be asked; for a binary format, its bytes.
    """

    name: str
    place: str
    suffixes: tuple[str, ...]
    opening: str | bytes
    has_fields: bool = False

    @property
    def reader(self) -> Any:
        module, name = self.place.split(".")
        return getattr(import_module(f".{module}", __package__), name)

    def fits(self, document: Document) -> bool:
        if self.name == "table" and document.options.fields:
            return True
        is_likely = isinstance(self.opening, str) and re.match(self.opening, document.line())
        return bool(is_likely and self.reader.matches(document))


_NEVER = "(?!)"
# A file's suffix chooses among these. Where it says nothing, the first that fits the content reads it.
FORMATS = {
    form.name: form
    for form in (
        Format("vtt", "subtitles.CUES", (".vtt",), "WEBVTT"),
        Format("srt", "subtitles.SRT", (".srt",), r"\s*\d"),
        Format("sbv", "subtitles.SBV", (".sbv",), r"\s*\d"),
        Format("ass", "ass.ASS", (".ass", ".ssa"), r"(?i)\s*\[script info\]"),
        Format("lrc", "lrc.LRC", (".lrc",), r"\["),
        Format("ttml", "ttml.TTML", (".ttml", ".dfxp", ".itt"), r"\s*<"),
        Format("html", "html.HTML", (".html", ".htm", ".xhtml"), r"\s*<"),
        Format("markdown", "markdown.MARKDOWN", (".md", ".markdown"), r"---|\+\+\+"),
        Format("whisper-tsv", "delimited.WHISPER_TSV", (".tsv",), "start\t", has_fields=True),
        Format("json", "json_rows.JSON", (".json", ".jsonl", ".ndjson"), r"\s*[\[{]", has_fields=True),
        Format("rows", "json_rows.ROWS", (), _NEVER, has_fields=True),
        Format("ctm", "kaldi.CTM", (".ctm",), r"\s*(?:;;|\S+\s+\S+\s+[\d.])"),
        Format("kaldi", "kaldi.KALDI", (), r"\S*\d"),
        Format("table", "delimited.TABLE", (".csv", ".tsv"), r"[^\t,;|]*[\t,;|](?! )", has_fields=True),
        Format("parquet", "parquet.PARQUET", (".parquet", ".pq"), b"PAR1", has_fields=True),
        Format("xlsx", "xlsx.XLSX", (".xlsx", ".xlsm"), b"PK\x03\x04", has_fields=True),
        Format("text", "plain.TEXT", (".txt", ".text"), _NEVER),
    )
}
# What users may well type for `--as`.
ALIASES = {"txt": "text", "webvtt": "vtt", "ssa": "ass", "md": "markdown", "jsonl": "json"}
ALIASES |= {"csv": "table", "tsv": "table"}


def is_readable_name(name: str) -> bool:
    """Whether a folder's run takes the file. Kaldi's is called just `text`, and TTML's may end in `.xml`."""
    suffix = PurePath(name).suffix.lower()
    return name == "text" or suffix == ".xml" or any(suffix in form.suffixes for form in FORMATS.values())


def binary_reader(source: Source, options: ReadOptions) -> BinaryReader | None:
    if options.format:
        return FORMATS[options.format].reader if isinstance(FORMATS[options.format].opening, bytes) else None
    refuse_by_name(source.name)
    for form in FORMATS.values():
        if isinstance(form.opening, bytes) and (
            PurePath(source.name).suffix.lower() in form.suffixes or source.start().startswith(form.opening)
        ):
            return form.reader
    return None


def find_format(document: Document) -> Format:
    if document.options.format or not document.line():
        return FORMATS[document.options.format or "text"]
    by_suffix = [form for form in FORMATS.values() if document.suffix in form.suffixes and form.name != "text"]
    if by_suffix:
        # Subtitles and JSON are known at a glance, even under the suffix of a table.
        rivals = ("vtt", "srt", "whisper-tsv", "json") if by_suffix[-1].has_fields else ()
        return next((FORMATS[name] for name in rivals if FORMATS[name].fits(document)), by_suffix[-1])
    found = next((form for form in FORMATS.values() if form.fits(document)), FORMATS["text"])
    if found.name in ("text", "table") and not document.options.fields:
        refuse_by_content(document)
    return found


def read_text(document: Document, form: Format) -> Iterable[Block]:
    if document.options.fields and not form.has_fields and document.line():
        raise InputError(f"it is read as {form.name}, which has no fields; leave out --field, or give --as table")
    return form.reader.read(document)


def read_blocks(source: Source, options: ReadOptions) -> Iterator[Block]:
    """Lines and rows come as they arrive."""
    try:
        if binary := binary_reader(source, options):
            yield from binary.read(source.all_bytes(), options)
        else:
            document = Document(source, source.name, options)
            yield from read_text(document, find_format(document))
    except InputError as error:
        raise located(error, source.name) from None
    yield Block("")  # An empty file may still have a byte order mark to write.
