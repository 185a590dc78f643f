"""Choosing the part of the text that is most worth labelling, where there is no time to label it all."""

import math
import random
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import MISSING, dataclass
from itertools import compress
from pathlib import Path

from hf_truecase import Tagger
from hf_truecase.models.letter_case import lower
from hf_truecase.scripting import option
from hf_truecase.text.tags import OUTSIDE

from ..encoder.corpus import TOKENISED_SUFFIX, WRITTEN_SUFFIX, number_for, numbers_by_name, read_sources, tags_file

_CAPITALISED_WITHIN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
# A long paragraph is cut at the ends of sentences, as its names are in few of them.
_PART_OF_PARAGRAPH = re.compile(r"\S.{100,}?[a-z]{3}[.?!](?= [A-Z])|\S.*")
# So that paragraphs without names are drawn too, and lists of names no more often than news.
_LEAST_WEIGHT, _MOST_WEIGHT = 0.002, 0.04
# A tagger has learned the capitalised words that come more often than this, such as `Monday` and `CEO`.
_RARE_COUNT = 5
# So that neither a list of titles nor a fragment of two words counts as the most instructive.
_MOST_DOUBT, _ADDED_WORDS = 3.0, 20


@dataclass
class ChoosingArguments:
    text_dir: str = option(MISSING, "Has the folders train and dev, as `gather` writes them.")
    output_dir: str = option(MISSING, "Gets the same folders. Tagged corpora are copied whole.")
    words: list[str] = option(MISSING, "How many to take of each source, as in *news=50000. Others are left out.")
    tagger: str | None = option(None, "Draw more training text, and keep what this tagger is least sure of.")
    candidates: float = option(2.5, "How many words that tagger reads for each one that is kept.")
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


def _lowest(paragraphs: Sequence[str], ranks: Sequence[float], words: float) -> list[str]:
    """About so many words of the paragraphs of lowest rank, in their own order."""
    chosen = []
    for index in sorted(range(len(paragraphs)), key=ranks.__getitem__):
        if words <= 0:
            break
        chosen.append(index)
        words -= len(paragraphs[index].split())
    return [paragraphs[index] for index in sorted(chosen)]


def chosen_paragraphs(lines: Sequence[str], words: float, rng: random.Random) -> list[str]:
    """About so many words of paragraphs, drawn by weight and without replacement."""
    paragraphs = [part for line in lines for part in _PART_OF_PARAGRAPH.findall(line)]
    return _lowest(paragraphs, [rng.expovariate(weight) for weight in _weights(paragraphs)], words)


def hardest_paragraphs(paragraphs: Sequence[str], words: float, tagger: Tagger) -> list[str]:
    """Uncertainty sampling (Lewis and Gale 1994), by the number of words that the tagger is likely to get wrong.

    It reads them in lower case, so a rare capitalised word that it leaves outside is a likely miss, however sure it is.
    """
    counts = Counter(name for paragraph in paragraphs for name in _CAPITALISED_WITHIN_SENTENCE.findall(paragraph))
    outside, ranks = tagger.labels.index(OUTSIDE), [0.0] * len(paragraphs)
    for scored, _, chances in tagger.decode(list(map(lower, paragraphs)), robust=False):
        paragraph = paragraphs[scored.index]
        names = _CAPITALISED_WITHIN_SENTENCE.finditer(paragraph)
        rare_starts = {name.start() for name in names if counts[name[0]] <= _RARE_COUNT}
        is_rare = [start in rare_starts for start, _ in compress(scored.words, scored.is_read)]
        doubt = (1 - chances.max(1)).sum() + chances[is_rare, outside].sum()
        ranks[scored.index] = -min(doubt, _MOST_DOUBT) / (len(paragraph.split()) + _ADDED_WORDS)
    return _lowest(paragraphs, ranks, words)


def choose_text(arguments: ChoosingArguments) -> None:
    """Take so many words of each source, with a preference for paragraphs that hold rare names."""
    budgets = numbers_by_name(arguments.words)
    tagger = Tagger.from_pretrained(arguments.tagger) if arguments.tagger else None
    for use in ("train", "dev"):
        folder, output = Path(arguments.text_dir, use), Path(arguments.output_dir, use)
        output.mkdir(parents=True, exist_ok=True)
        for source in read_sources(folder):
            if source.is_tokenised:
                shutil.copy(folder / f"{source.name}{TOKENISED_SUFFIX}", output)
                shutil.copy(tags_file(folder, source.name), output)
            elif words := number_for(source, budgets, 0):
                rng = random.Random(f"{arguments.seed} {source.name}")
                if tagger and use == "train":
                    candidates = chosen_paragraphs(source.lines, words * arguments.candidates, rng)
                    paragraphs = hardest_paragraphs(candidates, words, tagger)
                else:
                    paragraphs = chosen_paragraphs(source.lines, words, rng)
                (output / f"{source.name}{WRITTEN_SUFFIX}").write_text("\n".join(paragraphs) + "\n", encoding="utf-8")
