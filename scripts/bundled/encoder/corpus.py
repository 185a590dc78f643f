"""The training text, and how often each of its sources is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from hf_truecase.errors import InputError

from .tags import TAGS_SUFFIX

WRITTEN_SUFFIX, TOKENISED_SUFFIX = ".txt", ".tok"


@dataclass
class Source:
    """A file with a paragraph on each line, and an empty line between documents. `de-news.txt` is in German.

    Attributes:
        tags: A code for each character, if the text has been labelled.
        is_tokenised: It comes from a tagged corpus, whose marks and case are not to be relied on.
    """

    name: str
    text: str
    tags: np.ndarray | None = None
    is_tokenised: bool = False

    def __post_init__(self) -> None:
        self.language = self.name.partition("-")[0]
        if not self.text or self.text.isspace():
            raise InputError(f"{self.name}: holds no text")
        if self.tags is not None and len(self.tags) != len(self.text):
            raise InputError(f"{self.name}: its text has changed since it was labelled")

    @property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")


def tags_file(folder: str | Path, name: str) -> Path:
    return Path(folder, name + TAGS_SUFFIX)


def read_sources(folder: str | Path) -> list[Source]:
    """As `gather` and `label` wrote them."""
    sources = []
    for path in sorted(Path(folder).glob("*")):
        if path.suffix in (WRITTEN_SUFFIX, TOKENISED_SUFFIX):
            tagged = tags_file(folder, path.stem)
            tags = np.asarray(np.load(tagged, mmap_mode="r")) if tagged.is_file() else None
            sources.append(Source(path.stem, path.read_text(encoding="utf-8"), tags, path.suffix == TOKENISED_SUFFIX))
    if not sources:
        raise InputError(f"{folder}: holds no {WRITTEN_SUFFIX} file")
    return sources


def numbers_by_name(pairs: Sequence[str]) -> dict[str, float]:
    """From options such as `*news=3`."""
    try:
        return {name: float(number) for name, number in (pair.split("=") for pair in pairs)}
    except ValueError:
        raise InputError(f"expected NAME=NUMBER, but got {' '.join(pairs)}") from None


def number_for(source: Source, numbers: Mapping[str, float], default: float) -> float:
    """That of the first pattern that fits its name."""
    return next((number for pattern, number in numbers.items() if fnmatchcase(source.name, pattern)), default)


def source_weights(sources: Sequence[Source], factors: Mapping[str, float]) -> list[float]:
    """Each language has an equal share. Within it, a source counts by its size and the first pattern that fits it."""
    weights = []
    totals = dict.fromkeys((source.language for source in sources), 0.0)
    for source in sources:
        weights.append(len(source.text) * number_for(source, factors, 1.0))
        totals[source.language] += weights[-1]
    return [weight / totals[source.language] for source, weight in zip(sources, weights, strict=True)]
