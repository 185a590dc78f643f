"""Choosing the part of the text that is most worth labelling, where there is no time to label it all."""

import math
import random
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path

from hf_truecase.scripting import option

from ..encoder.corpus import TOKENISED_SUFFIX, WRITTEN_SUFFIX, number_for, numbers_by_name, read_sources, tags_file

_CAPITALISED_WITHIN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
# A long paragraph is cut at the ends of sentences, as its names are in few of them.
_PART_OF_PARAGRAPH = re.compile(r"\S.{200,}?[a-z]{3}[.?!](?= [A-Z])|\S.*")
# So that paragraphs without names are drawn too, and lists of names no more often than news.
_LEAST_WEIGHT, _MOST_WEIGHT = 0.002, 0.04


@dataclass
class ChoosingArguments:
    text_dir: str = option(MISSING, "Has the folders train and dev, as `gather` writes them.")
    output_dir: str = option(MISSING, "Gets the same folders. Tagged corpora are copied whole.")
    words: list[str] = option(MISSING, "How many to take of each source, as in *news=50000. Others are left out.")
    seed: int = option(0, "Seed of the draws.")


def _weights(paragraphs: Sequence[str]) -> list[float]:
    """How densely each holds names. One that the source often repeats counts for less."""
    names = [_CAPITALISED_WITHIN_SENTENCE.findall(paragraph) for paragraph in paragraphs]
    counts = Counter(name for own in names for name in own)
    weights = []
    for paragraph, own in zip(paragraphs, names, strict=True):
        worth = sum(1 / math.log2(1 + counts[name]) for name in own)
        weights.append(min(_LEAST_WEIGHT + worth / len(paragraph.split()), _MOST_WEIGHT))
    return weights


def chosen_paragraphs(lines: Sequence[str], words: float, rng: random.Random) -> list[str]:
    """About so many words of paragraphs, in their own order, drawn by weight and without replacement."""
    paragraphs = [part for line in lines for part in _PART_OF_PARAGRAPH.findall(line)]
    waits = [rng.expovariate(weight) for weight in _weights(paragraphs)]
    chosen = []
    for index in sorted(range(len(paragraphs)), key=waits.__getitem__):
        if words <= 0:
            break
        chosen.append(index)
        words -= len(paragraphs[index].split())
    return [paragraphs[index] for index in sorted(chosen)]


def choose_text(arguments: ChoosingArguments) -> None:
    """Take so many words of each source, with a preference for paragraphs that hold rare names."""
    budgets = numbers_by_name(arguments.words)
    for use in ("train", "dev"):
        folder, output = Path(arguments.text_dir, use), Path(arguments.output_dir, use)
        output.mkdir(parents=True, exist_ok=True)
        for source in read_sources(folder):
            if source.is_tokenised:
                shutil.copy(folder / f"{source.name}{TOKENISED_SUFFIX}", output)
                shutil.copy(tags_file(folder, source.name), output)
            elif words := number_for(source, budgets, 0):
                paragraphs = chosen_paragraphs(source.lines, words, random.Random(f"{arguments.seed} {source.name}"))
                (output / f"{source.name}{WRITTEN_SUFFIX}").write_text("\n".join(paragraphs) + "\n", encoding="utf-8")
