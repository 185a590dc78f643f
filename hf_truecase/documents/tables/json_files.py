"""The readers of JSON, which may be a recogniser's output or rows."""

import re

from ..base import Reader
from . import json_all, json_rows

_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*(?:"|\}|$)|$)')

JSON = Reader(json_rows.read, json_all.read_all, lambda document: _START.match(document.line()))
# Rows whatever they hold, even if they look like a recogniser's.
ROWS = Reader(json_rows.read_lines, json_all.read_all_lines)
