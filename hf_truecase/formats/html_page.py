"""What both kinds of page share. A page is one file, which loads nothing and runs nothing."""

from collections.abc import Iterable
from html import escape
from zlib import crc32

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em; color: #111;
  background: #fff }
h1, h2, h3, td, .text { overflow-wrap: anywhere }
h2 { font-size: 1.2em; margin-top: 1.6em } h3 { font-size: 1em }
.text { white-space: pre-wrap; line-height: 2; margin: .3em 0; min-height: 1em }
mark { color: inherit; background: hsl(var(--hue, 50) 85% 88%); border: 1px solid #333; border-radius: 4px;
  padding: .1em .3em; unicode-bidi: isolate }
mark small { font-size: .65em; font-weight: 700; margin-inline-start: .5em; user-select: none; unicode-bidi: isolate }
time { color: #555; font-size: .8em; margin-inline-end: 1em; user-select: none }
table { border-collapse: collapse; margin: .8em 0 }
th, td { border-bottom: 1px solid #ccc; padding: .25em .8em; text-align: start; vertical-align: baseline }
.scores td, .scores th + th { text-align: end; font-variant-numeric: tabular-nums }
.example { width: 100%; border-top: 2px solid #333 } .example th { width: 8em; font-weight: 400; color: #555 }
svg { max-width: 100%; font-size: 13px }
"""
PAGE_END = "</body>\n</html>\n"


def page_start(title: str) -> str:
    return (
        '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n"
    )


def highlighted(text: str, spans: Iterable[tuple[int, int, str, str]]) -> str:
    """`text` with a box and a written label on each span of start, end, label and tooltip."""
    parts, position = [], 0
    for start, end, label, tooltip in spans:
        hue = crc32(label.encode("utf-8", "replace")) % 360
        title = f' title="{escape(tooltip)}"' if tooltip else ""
        parts += [escape(text[position:start]), f'<mark style="--hue:{hue}"{title}>', escape(text[start:end])]
        parts.append(f"<small>{escape(label)}</small></mark>")
        position = end
    return "".join([*parts, escape(text[position:])])


def page_bytes(markup: str) -> bytes:
    """Text from JSON can hold half of a surrogate pair, which UTF-8 cannot."""
    return markup.encode("utf-8", "backslashreplace")
