"""The key of a redaction: each placeholder with the text and the place that it replaced, for an audit."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple


class Replacement(NamedTuple):
    """`place` is a line, a row or a part of the file, and `field` the header or key that the text stood under."""

    file: str
    place: str
    field: str
    placeholder: str
    text: str


def _as_cell(text: str) -> str:
    """A spreadsheet would run what starts like a formula, such as the phone number `+1 415 555 0132`."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def key_bytes(replacements: Sequence[Replacement], name: str) -> bytes:
    """Return the key as CSV, TSV or a JSON list if its file's name says so, and otherwise as JSON Lines."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (".csv", ".tsv"):
        stored = io.StringIO()
        writer = csv.writer(stored, delimiter="," if suffix == ".csv" else "\t")
        writer.writerows([Replacement._fields, *(map(_as_cell, row) for row in replacements)])
        return stored.getvalue().encode("utf-8", "backslashreplace")
    rows = [json.dumps(row._asdict(), ensure_ascii=False) for row in replacements]
    text = "[\n" + ",\n".join(rows) + "\n]\n" if suffix == ".json" else "".join(f"{row}\n" for row in rows)
    return text.encode("utf-8", "backslashreplace")
