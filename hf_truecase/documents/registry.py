"""The formats that users' files are read in."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath

from ..errors import InputError, located
from ..storage.reading import Source
from .ass import ASS
from .base import BinaryFormat, Document, Format, ReadOptions
from .blocks import Block
from .delimited import TABLE, WHISPER_TSV
from .html import HTML
from .json_rows import JSON, ROWS
from .kaldi import CTM, KALDI
from .lrc import LRC
from .markdown import MARKDOWN
from .not_prose import refuse_by_content, refuse_by_name
from .parquet import PARQUET
from .plain import TEXT
from .subtitles import SBV, SRT, WEBVTT
from .ttml import TTML
from .xlsx import XLSX

# A file's suffix chooses among these. Where it says nothing, the first that fits the content reads it.
_TEXT_FORMATS = WEBVTT, SRT, SBV, ASS, LRC, TTML, HTML, MARKDOWN, WHISPER_TSV, JSON, ROWS, CTM, KALDI, TABLE
_BINARY_FORMATS = PARQUET, XLSX
FORMATS: dict[str, Format | BinaryFormat] = {form.name: form for form in (TEXT, *_TEXT_FORMATS, *_BINARY_FORMATS)}
# What users may well type for `--as`.
ALIASES = {
    "txt": "text",
    "webvtt": "vtt",
    "ssa": "ass",
    "md": "markdown",
    "jsonl": "json",
    "csv": "table",
    "tsv": "table",
}
_SUFFIXES = {suffix for form in FORMATS.values() for suffix in form.suffixes}


def is_readable_name(name: str) -> bool:
    """Whether a folder's run takes the file. Kaldi's is called just `text`, and TTML's may end in `.xml`."""
    return name == "text" or PurePath(name).suffix.lower() in {*_SUFFIXES, ".xml"}


def binary_format(source: Source, options: ReadOptions) -> BinaryFormat | None:
    if options.format:
        return named if isinstance(named := FORMATS[options.format], BinaryFormat) else None
    refuse_by_name(source.name)
    suffix, start = PurePath(source.name).suffix.lower(), source.start()
    return next((form for form in _BINARY_FORMATS if suffix in form.suffixes or start.startswith(form.signature)), None)


def find_format(document: Document) -> Format:
    if isinstance(named := FORMATS.get(document.options.format or ""), Format):
        return named
    if not document.line():
        return TEXT
    by_suffix = [form for form in _TEXT_FORMATS if document.suffix in form.suffixes]
    # Subtitles and JSON are known at a glance, even under the suffix of a table.
    candidates = [WEBVTT, SRT, WHISPER_TSV, JSON] if {TABLE, JSON} & {*by_suffix} else by_suffix or _TEXT_FORMATS
    found = next((form for form in candidates if form.matches(document)), by_suffix[-1] if by_suffix else None)
    if not by_suffix and (found is None or (found is TABLE and not document.options.fields)):
        refuse_by_content(document)
    return found or TEXT


def read_text(document: Document, form: Format) -> Iterable[Block]:
    if document.options.fields and not form.has_fields and document.line():
        raise InputError(f"it is read as {form.name}, which has no fields; leave out --field, or give --as table")
    return form.read(document)


def read_blocks(source: Source, options: ReadOptions) -> Iterator[Block]:
    """Lines and rows come as they arrive."""
    try:
        if binary := binary_format(source, options):
            yield from binary.read(source.all_bytes(), options)
        else:
            document = Document(source, source.name, options)
            yield from read_text(document, find_format(document))
    except InputError as error:
        raise located(error, source.name) from None
    yield Block("")  # An empty file may still have a byte order mark to write.
