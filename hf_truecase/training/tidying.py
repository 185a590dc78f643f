"""Mending a teacher's tags, or leaving them open where they cannot be trusted.

A teacher learned `D.` or `Lewis-Smith` as one token. It has no sense of the parts, and may start a name on any of them.
"""

from collections.abc import Iterable, Sequence

from ..text.tags import UNKNOWN_TYPE, Mention, mentions, tags_from_mentions, to_iob2


def open_doubtful(tags: Sequence[str], doubtful: Iterable[int]) -> list[str]:
    """A doubtful word takes its whole entity with it."""
    opened = set(doubtful)
    for _, start, end in mentions(tags):
        if not opened.isdisjoint(range(start, end)):
            opened.update(range(start, end))
    return to_iob2([f"I-{UNKNOWN_TYPE}" if index in opened else tag for index, tag in enumerate(tags)])


def mend_edges(tokens: Sequence[str], tags: Sequence[str]) -> list[str]:
    """No entity starts on a mark, an initial joins its name, and two of a type that run together are left open."""
    kept: list[Mention] = []
    for entity_type, start, end in mentions(tags):
        start = next((index for index in range(start, end) if tokens[index][0].isalnum()), end)
        if start == end:
            continue
        if kept and kept[-1].type == entity_type:
            gap, last_word = "".join(tokens[kept[-1].end : start]), tokens[kept[-1].end - 1]
            if gap == "." and len(last_word) == 1:
                start = kept.pop().start
            elif gap in ("", "-"):
                entity_type, start = UNKNOWN_TYPE, kept.pop().start
        kept.append(Mention(entity_type, start, end))
    return tags_from_mentions(kept, len(tokens))
