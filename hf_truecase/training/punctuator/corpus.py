"""The text that a punctuator trains on, and how often each file is drawn from."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from ...errors import InputError
from ...languages.codes import base_code
from ...storage.reading import read_lines
from ..rows import dev_mask, language_of_files

# A paragraph with its line end, or about a hundred words of a longer one, up to the end of a sentence.
_STRETCH = re.compile(r"[^\n]{500,2000}?[.?!] (?=[^\n]{200})|[^\n]{2000}\S* |[^\n]+\n*")


@dataclass
class Source:
    """A file's text, with a paragraph on each line and an empty line between documents."""

    name: str
    text: str
    language: str | None = None

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise InputError(f"{self.name}: holds no text")

    @property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def word_count(self) -> int:
        return self.text.count(" ") + self.text.count("\n") - self.text.count("\n\n")

    @cached_property
    def is_cased(self) -> bool:
        """Whether it has both capitals and small letters. Any other text would teach a wrong case."""
        return not (self.text.islower() or self.text.isupper())


def read_sources(paths: Sequence[str], language: str | None) -> list[Source]:
    """Read each file. Without `language`, the language of each is detected."""
    sources = []
    for path in paths:
        lines = [" ".join(line.split()) for line in read_lines(path)]
        own_language = base_code(language) if language else language_of_files([path])
        sources.append(Source(path, "\n".join(lines).strip() + "\n", own_language))
    # A file that is too short to tell is taken to be in the language of most of the others.
    detected = Counter(source.language for source in sources if source.language)
    for source in sources:
        source.language = source.language or max(detected, key=detected.__getitem__, default=None)
    return sources


def hold_out_paragraphs(sources: Sequence[Source], share: float) -> tuple[list[Source], list[Source]]:
    """Split the sources into text to train on and dev text. A paragraph that is repeated lies in only one of them."""
    paragraphs = [_STRETCH.findall(source.text) for source in sources]
    is_dev = iter(dev_mask((text.strip() for own in paragraphs for text in own), share))
    train, dev = [], []
    for source, own in zip(sources, paragraphs, strict=True):
        kept, held = [], []
        for paragraph in own:
            if next(is_dev):
                held.append(paragraph.strip() + "\n\n")
            else:
                kept.append(paragraph)
        if kept:
            train.append(replace(source, text="".join(kept)))
        if held:
            dev.append(replace(source, text="".join(held)))
    return train, dev


def parse_mix(rules: Sequence[str]) -> dict[str, float]:
    """Read options such as `*news*=3` as a factor for each pattern."""
    try:
        factors = {pattern: float(number) for pattern, number in (rule.split("=") for rule in rules)}
    except ValueError:
        raise InputError(f"mix: expected PATTERN=NUMBER, but got {' '.join(rules)}") from None
    if not all(0 < factor < float("inf") for factor in factors.values()):
        raise InputError("mix: each number must be above 0; to leave a file out, do not name it in train_files")
    return factors


def source_weights(sources: Sequence[Source], factors: Mapping[str, float]) -> list[float]:
    """Return how often to draw from each source.

    Each language has an equal share. Within it, a source counts by its size, times the factor of the first pattern that
    fits its file's name.
    """
    sizes = []
    totals = dict.fromkeys((source.language for source in sources), 0.0)
    for source in sources:
        fitting = [factor for pattern, factor in factors.items() if fnmatchcase(Path(source.name).name, pattern)]
        sizes.append(len(source.text) * (fitting[0] if fitting else 1.0))
        totals[source.language] += sizes[-1]
    return [size / totals[source.language] for source, size in zip(sources, sizes, strict=True)]
