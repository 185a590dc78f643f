"""Tag schemes, and spans from tags."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

OUTSIDE = "O"
# The type of words whose tags are not known. Training leaves them open, and scores leave them out.
UNKNOWN_TYPE = "?"
# IOB, BIOES and BILOU together.
_OPENING, _CLOSING, _PREFIXES = "BSU", "ESLU", "BIESLU"


class Mention(NamedTuple):
    """An entity over the words `start` to `end`, the end excluded."""

    type: str
    start: int
    end: int


def is_span_tag(tag: str) -> bool:
    """Whether it is `O`, or a type with a prefix such as `B-`."""
    return tag == OUTSIDE or (len(tag) > 2 and tag[0] in _PREFIXES and tag[1] == "-")


def is_span_scheme(tags: Iterable[str]) -> bool:
    """Whether tags mark spans, as in NER, and not single words, as in POS tagging."""
    return all(map(is_span_tag, tags))


def mentions(tags: Sequence[str]) -> list[Mention]:
    """Read IOB1, IOB2, BIOES, BILOU or bare types. A tag that cannot continue an entity opens one."""
    found: list[Mention] = []
    is_open = False
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            is_open = False
            continue
        prefix, entity_type = (tag[0], tag[2:]) if is_span_tag(tag) else ("I", tag)
        if is_open and prefix not in _OPENING and found[-1].type == entity_type:
            found[-1] = found[-1]._replace(end=index + 1)
        else:
            found.append(Mention(entity_type, index, index + 1))
        is_open = prefix not in _CLOSING
    return found


def tags_from_mentions(found: Iterable[Mention], length: int) -> list[str]:
    """IOB2 tags for a sentence of `length` tokens."""
    tags = [OUTSIDE] * length
    for entity_type, start, end in found:
        tags[start:end] = [f"B-{entity_type}"] + [f"I-{entity_type}"] * (end - start - 1)
    return tags


def to_iob2(tags: Sequence[str]) -> list[str]:
    """Tags of any span scheme in IOB2."""
    return tags_from_mentions(mentions(tags), len(tags))


def continuation(tag: str) -> str:
    """The tag of a word's later parts."""
    return f"I-{tag[2:]}" if tag.startswith("B-") else tag
