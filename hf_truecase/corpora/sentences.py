"""What the readers of tagged corpora share."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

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


def split_documents(sentences: Sequence[Sentence]) -> list[Sequence[Sentence]]:
    """The sentences of each document. A corpus without marks is one."""
    starts = [index for index, sentence in enumerate(sentences) if sentence.starts_document or not index]
    return [sentences[start:end] for start, end in pairwise([*starts, len(sentences)])]


def with_context(sentences: Sequence[Sentence], words: int) -> Iterator[Sentence]:
    """Runs of whole sentences of one document. They are alike in length, so that the last has context too."""
    for document in split_documents(sentences):
        total = sum(len(sentence.tokens) for sentence in document)
        parts = [Sentence([], []) for _ in range(math.ceil(total / words))]
        seen = 0
        for sentence in document:
            part = parts[(seen + len(sentence.tokens) // 2) * len(parts) // total]
            part.tokens += sentence.tokens
            part.tags += sentence.tags
            seen += len(sentence.tokens)
        yield from (part for part in parts if part.tokens)
