"""The formats that users' files are read in."""

from collections.abc import Iterator

from ..errors import InputError, located
from ..storage.reading import Source
from .base import Document, Format, ReadOptions
from .blocks import Block
from .delimited import TABLE, WHISPER_TSV
from .json_rows import JSON
from .plain import TEXT
from .subtitles import SRT, WEBVTT

# The first that fits a file's suffix or its content reads it.
FORMATS = {form.name: form for form in (WEBVTT, SRT, WHISPER_TSV, JSON, TABLE, TEXT)}


def _find_format(document: Document) -> Format:
    if not document.line():
        return TABLE if document.options.field else TEXT
    return next(form for form in FORMATS.values() if document.suffix in form.suffixes or form.matches(document))


def read_blocks(source: Source, options: ReadOptions, form: Format | None = None) -> Iterator[Block]:
    """Lines and rows come as they arrive."""
    try:
        document = Document(source, source.name, options)
        yield from (form or _find_format(document)).read(document)
    except InputError as error:
        raise located(error, source.name) from None
    yield Block("")  # An empty file may still have a byte order mark to write.
