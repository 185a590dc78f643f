"""The formats that users' files are read in. A format's module is imported only for a file that may need it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import Any, NamedTuple, cast

from ..errors import InputError, located
from ..storage.reading import Source
from .base import BinaryReader, Document, ReadOptions
from .blocks import Block
from .not_prose import kind_by_name, refuse_by_content, refuse_by_name


class Format(NamedTuple):
    """
    Attributes:
        place: The module and name of its `Reader`, or of its `BinaryReader`.
        opening: A pattern that its first line must match for its reader to be asked; for a binary format, its bytes.
        other_suffixes: They fit an output in this format, but do not tell that an input is in it.
    """

    name: str
    place: str
    suffixes: tuple[str, ...]
    opening: str | bytes
    has_fields: bool = False
    other_suffixes: tuple[str, ...] = ()

    @property
    def reader(self) -> Any:
        module, name = self.place.rsplit(".", 1)
        return getattr(import_module(f".{module}", __package__), name)

    def fits(self, document: Document) -> bool:
        if self.name == "table" and (document.options.fields or document.options.group_by):
            return True
        is_likely = isinstance(self.opening, str) and re.match(self.opening, document.line())
        return bool(is_likely and self.reader.matches(document))


_NEVER = "(?!)"
_PLAIN = (".txt", ".text")
_JSON = (".json", ".jsonl", ".ndjson", ".json3")
# One reader takes both of a pair, but other programs do not.
_DISTINCT_SUFFIXES = (
    {".csv", ".tsv"},
    {".json", ".jsonl"},
    {".json", ".ndjson"},
    {".xlsx", ".xlsm"},
    {".docx", ".docm"},
)
# A file's suffix chooses among these. Where it says nothing, the first that fits the content reads it.
FORMATS = {
    form.name: form
    for form in (
        Format("vtt", "subtitles.cues.CUES", (".vtt",), "WEBVTT"),
        Format("srt", "subtitles.cues.SRT", (".srt",), r"\s*\d"),
        Format("sbv", "subtitles.cues.SBV", (".sbv",), r"\s*\d"),
        Format("ass", "subtitles.ass.ASS", (".ass", ".ssa"), r"(?i)\s*\[script info\]"),
        Format("lrc", "subtitles.lrc.LRC", (".lrc",), r"\["),
        Format("ttml", "subtitles.ttml.TTML", (".ttml", ".dfxp", ".itt"), r"\s*<", other_suffixes=(".xml",)),
        Format(
            "timedtext", "subtitles.timedtext.TIMED_TEXT", (".srv3", ".srv1", ".ytt"), r"\s*<", other_suffixes=(".xml",)
        ),
        Format("transcript", "subtitles.transcripts.TRANSCRIPT", (), r".{0,80}\d:\d\d\s*$", other_suffixes=_PLAIN),
        Format("html", "markup.html.HTML", (".html", ".htm", ".xhtml"), r"\s*<"),
        Format("markdown", "markup.markdown.MARKDOWN", (".md", ".markdown"), r"---|\+\+\+", other_suffixes=_PLAIN),
        Format("whisper-tsv", "tables.delimited.WHISPER_TSV", (".tsv",), "start\t", has_fields=True),
        Format("json", "json_files.JSON", _JSON, r"\s*[\[{]", has_fields=True),
        Format("rows", "json_files.ROWS", (), _NEVER, has_fields=True, other_suffixes=_JSON),
        Format("ctm", "recognisers.kaldi.CTM", (".ctm",), r"\s*(?:;;|\S+\s+\S+\s+[\d.])", other_suffixes=_PLAIN),
        Format("kaldi", "recognisers.kaldi.KALDI", (), r"\S*\d", other_suffixes=_PLAIN),
        Format("table", "tables.delimited.TABLE", (".csv", ".tsv"), r"[^\t,;|]*[\t,;|](?! )", True, _PLAIN),
        Format("parquet", "tables.parquet.PARQUET", (".parquet", ".pq"), b"PAR1", has_fields=True),
        Format("xlsx", "office.xlsx.XLSX", (".xlsx", ".xlsm"), b"PK\x03\x04", has_fields=True),
        Format("docx", "office.docx.DOCX", (".docx", ".docm"), b"PK\x03\x04"),
        Format("text", "plain.TEXT", _PLAIN, _NEVER, other_suffixes=(".md", ".markdown")),
    )
}
# What `--to` makes of a timed file, each with its suffix.
OUTPUT_FORMATS = {"srt": ".srt", "vtt": ".vtt", "text": ".txt"}
# What users may well type for `--as`.
ALIASES = {"txt": "text", "webvtt": "vtt", "ssa": "ass", "md": "markdown", "jsonl": "json"}
ALIASES |= {"csv": "table", "tsv": "table"}


def is_readable_name(name: str) -> bool:
    """Whether a folder's run takes the file. Kaldi's is called just `text`, and TTML's may end in `.xml`."""
    suffix = PurePath(name).suffix.lower()
    return name == "text" or suffix == ".xml" or any(suffix in form.suffixes for form in FORMATS.values())


def names_format(suffix: str) -> bool:
    """Whether a file's suffix tells its reader what to expect."""
    return is_readable_name(f"a{suffix}") or bool(kind_by_name(f"a{suffix}"))


def _check_output_suffix(form: Format, input_suffix: str, options: ReadOptions) -> None:
    """A rewritten file has its input's format, so its name may not promise another."""
    suffix = options.output_suffix
    if suffix == input_suffix or not names_format(suffix):
        return
    allowed = {*form.suffixes, *form.other_suffixes}
    for rivals in _DISTINCT_SUFFIXES:
        if {input_suffix, suffix} == rivals:
            allowed.discard(suffix)
    if suffix not in allowed:
        own = input_suffix if input_suffix in form.suffixes else next(iter(form.suffixes), ".txt")
        raise InputError(f"it is not converted, so -o cannot name a {suffix} file; name a {own} file")


def _binary_format(source: Source, options: ReadOptions) -> Format | None:
    if options.format:
        named = FORMATS[options.format]
        return named if isinstance(named.opening, bytes) else None
    refuse_by_name(source.name)
    binary = [form for form in FORMATS.values() if isinstance(form.opening, bytes)]
    for form in binary:
        if PurePath(source.name).suffix.lower() in form.suffixes:
            return form
    found = next((form for form in binary if source.start().startswith(cast(bytes, form.opening))), None)
    # Both Office formats are zip archives, whose first entries name their parts.
    return FORMATS["docx"] if found and found.name == "xlsx" and b"word/" in source.start() else found


def binary_reader(source: Source, options: ReadOptions) -> BinaryReader | None:
    """Return the reader of a Parquet or Office file, or None for text."""
    form = _binary_format(source, options)
    if form is None:
        return None
    _check_output_suffix(form, PurePath(source.name).suffix.lower(), options)
    return form.reader


def find_format(document: Document) -> Format:
    """The format that was named, or else the one that the suffix and content show."""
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


def _with_other_texts(block: Block) -> Block:
    return replace(block, texts=[*block.texts, *block.other_texts], other_texts=()) if block.other_texts else block


def read_text(document: Document, form: Format) -> Iterable[Block]:
    """The blocks of a file that is text, in the given format."""
    if document.options.fields and not form.has_fields and document.line():
        raise InputError(f"it is read as {form.name}, which has no fields; leave out --field, or give --as table")
    if document.line():
        _check_output_suffix(form, document.suffix, document.options)
    if document.options.group_by and not form.has_fields and document.line():
        raise InputError(f"it is read as {form.name}, which has no fields; leave out --group-by, or give --as table")
    blocks = form.reader.read(document)
    return map(_with_other_texts, blocks) if document.options.every_string else blocks


def read_blocks(source: Source, options: ReadOptions) -> Iterator[Block]:
    """Lines and rows come as they arrive."""
    try:
        binary = binary_reader(source, options)
        if binary:
            yield from binary.read(source.all_bytes(), options)
        else:
            document = Document(source, source.name, options)
            yield from read_text(document, find_format(document))
    except InputError as error:
        raise located(error, source.name) from None
    yield Block("")  # An empty file may still have a byte order mark to write.
