"""Replacing stretches of a text with others of the same length."""

from collections.abc import Iterable

# Where it starts, and what is written there.
Edit = tuple[int, str]


def overlay(text: str, edits: Iterable[Edit]) -> str:
    """Where edits overlap, the one that starts first wins."""
    pieces, position = [], 0
    for start, piece in sorted(edits):
        pieces += [text[position:start], piece[max(position - start, 0) :]]
        position = max(position, start + len(piece))
    return "".join([*pieces, text[position:]]) if pieces else text
