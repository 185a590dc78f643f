"""Reading through the escapes that hide a string from a search."""

import html
import re
import unicodedata
from collections.abc import Iterator

from .edits import Edit, EditedText

# A terminal's colour codes, and tags that only style text. They hold nothing, and may stand within a name.
STYLING = r"\x1b\[[\d;]{0,20}m|</?(?:[bius]|em|strong|mark|wbr)>"
_ESCAPE = re.compile(
    r"(?P<bytes>(?:%(?:25)?[\dA-Fa-f]{2}|<0x[\dA-Fa-f]{2}>)++)"
    r"|(?P<reference>&(?:amp;)?(?:[A-Za-z][A-Za-z\d]{1,31}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});)"
    r"|\\u(?P<code>[\dA-Fa-f]{4})|_x(?P<excel_code>[\dA-Fa-f]{4})_"
    r"|(?P<invisible>[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff])"
    rf"|(?P<wide>[\uff01-\uff5e])|(?P<styling>{STYLING})"
)
_BYTE = re.compile(r"(?:%(?:25)?|<0x)([\dA-Fa-f]{2})>?")


def _byte_edits(text: str, start: int, end: int) -> Iterator[Edit]:
    """Each UTF-8 character of a run of escaped bytes."""
    pending, first = b"", start
    for byte in _BYTE.finditer(text, start, end):
        pending += bytes.fromhex(byte[1])
        character = pending.decode(errors="ignore")
        if character or len(pending) == 4:
            yield Edit(first, byte.end(), character or " ")
            pending, first = b"", byte.end()


def unescape(text: str) -> EditedText:
    """`text` without percent-encoding, character references, `\\u` escapes, styling, and invisible or wide forms."""
    edits: list[Edit] = []
    for match in _ESCAPE.finditer(text):
        if match["bytes"]:
            edits += _byte_edits(text, *match.span())
        elif match["reference"]:
            edits.append(Edit(*match.span(), html.unescape(html.unescape(match[0]))))
        elif match["invisible"] or match["styling"]:
            edits.append(Edit(*match.span(), ""))
        elif match["wide"]:
            edits.append(Edit(*match.span(), unicodedata.normalize("NFKC", match[0])))
        else:
            edits.append(Edit(*match.span(), chr(int(match["code"] or match["excel_code"], 16))))
    return EditedText(text, edits)
