"""Kinds of file that would break if they were changed as prose."""

import re
import sys
from pathlib import PurePath
from typing import NoReturn

from .base import Document, NotProse

_SUFFIXES = {
    "source code": (
        "py pyi ipynb js mjs jsx ts tsx vue java kt scala c h cc cpp hpp cs go rs rb php pl lua r jl swift m dart hs "
        "sh bash zsh bat cmd ps1 sql css scss less tf proto gradle cmake mk"
    ),
    "YAML": "yaml yml",
    "a settings file": "toml ini cfg conf env properties lock",
    "XML": "xsd xsl xslt svg rss atom plist xliff xlf tmx eaf trs",
    "RTF": "rtf",
    "LaTeX": "tex bib",
    "CoNLL-U": "conllu conllup",
    "a tagged corpus": "conll iob2",
    "a PDF": "pdf",
    "an Office file": "doc ppt pptx xls xlsb odt ods odp pages numbers",
    "a subtitle format that is not read": "scc stl smi sami sub",
    "a Praat TextGrid": "textgrid",
}
_KINDS = {f".{suffix}": kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_CODE_NAMES = ("makefile", "dockerfile")
_FIRST_LINES = {
    "source code": r"#!/|<\?php|#include [<\"]|from [\w.]+ import \w+(?:,|\s*$)|def \w+\(.*:\s*$|package [\w.]+;",
    "XML": r"\s*<(?:\?xml|!DOCTYPE \w)|\s*<[\w:]+ [^>]*xmlns",
    "RTF": r"\{\\rtf",
    "YAML": r"%YAML |apiVersion: ",
    "LaTeX": r"\\documentclass",
    "CoNLL-U": r"# (?:sent_id|newdoc|newpar|global\.columns|text =)|1\t(?:[^\t]+\t){8}[^\t]+$",
}
_YAML_KEY = re.compile(r"[\w.-]+:(?:\s|$)")


def refuse(kind: str, can_force: bool = True) -> NoReturn:
    """Stop at a file that is not prose. `can_force` says that it could be read as plain text."""
    message = f"this is {kind}, not prose"
    if can_force:
        message += "; --as text reads it as plain text all the same"
    raise NotProse(message)


def kind_by_name(name: str) -> str | None:
    """What a file is, if its name says that it is not prose."""
    path = PurePath(name.lower())
    return "source code" if path.name in _CODE_NAMES else _KINDS.get(path.suffix)


def refuse_by_name(name: str) -> None:
    """Refuse a file whose name says that it is not prose."""
    kind = kind_by_name(name)
    if kind:
        refuse(kind, kind not in ("a PDF", "an Office file"))


def refuse_by_content(document: Document) -> None:
    """Refuse a file whose first line says that it is not prose."""
    first = document.line()
    for kind, pattern in _FIRST_LINES.items():
        if re.match(pattern, first):
            refuse(kind)
    imported = re.fullmatch(r"import (\w+)(\.[\w.]+;?| as \w+)?\s*", first)
    if imported and (imported[2] or imported[1] in sys.stdlib_module_names):
        refuse("source code")
    if document.suffix == ".xml" or (first.rstrip() == "---" and _YAML_KEY.match(document.line(1))):
        refuse("XML" if document.suffix == ".xml" else "YAML")
