"""E-mail addresses, phone numbers, card numbers and other identifiers, which patterns find without a model."""

import re

from ...text.escapes import unescape
from ...text.finds import Find
from .digit_runs import digit_runs
from .emails import email_addresses
from .identifiers import numbered_identifiers
from .secrets import secrets

_LABEL_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_FIGURE = re.compile(r"\s*-?[\d.]+\s*")
# A figure in such a column is an amount or a time.
_MEASURE = re.compile(
    r"\b(?:amount|price|cost|total|sum|revenue|sales|profit|income|salary|balance|budget|population|count|quantity|views"
    r"|size|bytes|length|volume|time|timestamp|ts|date|epoch|created|updated|modified|at|start|end|offset|duration|ms)\b"
)
_PERSONAL = re.compile(r"birth|dob|phone|card|ssn")


def label_words(label: str) -> str:
    """A column's or key's name as words: `phoneNumber` gives `phone number`."""
    return " ".join(_LABEL_WORD.findall(label[:100])).lower()


def find_contacts(text: str, label: str = "") -> list[Find]:
    """Where two overlap, the first is the better reading. `label` names the column or key that holds the text."""
    words = label_words(label)
    if _FIGURE.fullmatch(text) and _MEASURE.search(words) and not _PERSONAL.search(words):
        return []
    plain = unescape(text)
    prefix = f"{words}: " if words else ""
    labelled = prefix + plain.text
    finds = []
    for finder in (email_addresses, numbered_identifiers, secrets, digit_runs):
        for find in finder(labelled):
            start, end = max(find.start - len(prefix), 0), find.end - len(prefix)
            if start < end:
                finds.append(find.moved(plain.original_span(start, end)))
    return finds
