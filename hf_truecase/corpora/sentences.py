"""What the readers of tagged corpora share."""

from collections.abc import Sequence
from dataclasses import dataclass

Lines = Sequence[tuple[int, str]]


@dataclass
class Sentence:
    """Tokens with their tags: IOB2 for NER. `genre` is empty unless the file gives one."""

    tokens: list[str]
    tags: list[str]
    genre: str = ""
    starts_document: bool = False


@dataclass(frozen=True)
class Selection:
    """What to read from a corpus.

    Attributes:
        task: `"ner"`, `"pos"`, or None for the tokens alone.
        text_column: A field's name, or a column's number from 1. By default it is found from the content.
        tag_column: The same for the tags; also `upos` or `xpos`.
        labels: Names for tags that are stored as numbers.
    """

    task: str | None = "ner"
    text_column: str | None = None
    tag_column: str | None = None
    labels: Sequence[str] = ()
