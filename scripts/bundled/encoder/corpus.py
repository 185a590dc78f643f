"""The training text, and drawing passages from it."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path

from hf_truecase.errors import InputError
from hf_truecase.storage.reading import read_lines


@dataclass
class Source:
    """A file with a paragraph on each line, and an empty line between documents. `de-news.txt` is in German."""

    name: str
    lines: list[str]

    def __post_init__(self) -> None:
        self.language = self.name.partition("-")[0]
        self._ends = list(accumulate(map(len, self.lines)))
        self.size = self._ends[-1] if self.lines else 0
        if not self.size:
            raise InputError(f"{self.name}: holds no text")

    def paragraphs(self, rng: random.Random) -> Iterator[str]:
        """From a place that is drawn at random to the end of its document."""
        (first,) = rng.choices(range(len(self.lines)), cum_weights=self._ends)
        for index in range(first, len(self.lines)):
            if not self.lines[index]:
                return
            yield self.lines[index]


def read_sources(folder: str | Path) -> list[Source]:
    """Every `.txt` in it."""
    sources = []
    for path in sorted(Path(folder).glob("*.txt")):
        sources.append(Source(path.stem, [line.strip() for line in read_lines(path)]))
    if not sources:
        raise InputError(f"{folder}: holds no .txt file")
    return sources


def source_weights(sources: Sequence[Source], factors: Mapping[str, float]) -> list[float]:
    """Each language has an equal share. Within it, a source counts by its size and the first pattern that fits it."""
    weights = []
    totals = dict.fromkeys((source.language for source in sources), 0.0)
    for source in sources:
        factor = next((factor for pattern, factor in factors.items() if fnmatchcase(source.name, pattern)), 1.0)
        weights.append(source.size * factor)
        totals[source.language] += weights[-1]
    return [weight / totals[source.language] for source, weight in zip(sources, weights, strict=True)]
