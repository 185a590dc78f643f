"""Choosing the passages that are worth a teacher's time."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence

from hf_truecase.storage.reading import read_lines
from hf_truecase.training.passages import mid_sentence_words, split_passages

# Added to a passage's length, so that a bare list of names does not win over a sentence about them.
_LENGTH_PADDING = 10


def sample_passages(path: str, words: int, language: str, max_words: int, seed: int) -> list[str]:
    """`words` words, or with 0 all. Each paragraph gives one passage before any gives a second."""
    rng = random.Random(seed)
    paragraphs = [line for line in read_lines(path) if line.strip()]
    rng.shuffle(paragraphs)

    def draw() -> Iterator[str]:
        others: list[str] = []
        for paragraph in paragraphs:
            if passages := list(split_passages(paragraph, language, max_words, rng)):
                yield passages.pop(rng.randrange(len(passages)))
                others += passages
        rng.shuffle(others)
        yield from others

    sample, total = [], 0
    for passage in draw():
        sample.append(passage)
        if 0 < words <= (total := total + len(passage.split())):
            break
    return sample


def _names(passage: str) -> set[str]:
    return {word for word in mid_sentence_words(passage) if word[0].isupper()}


def richest_in_names(pools: Sequence[Sequence[str]], quotas: Sequence[int]) -> Iterator[str]:
    """From each pool its quota of words, in the passages that add most to the cover of common capitalised words."""
    frequency = Counter(name for pool in pools for passage in pool for name in _names(passage))
    covered: Counter[str] = Counter()

    def cost(passage: str) -> float:
        gain = math.fsum(math.log1p(frequency[name]) / (1 + covered[name]) for name in _names(passage))
        return -gain / (len(passage.split()) + _LENGTH_PADDING)

    for pool, words in zip(pools, quotas, strict=True):
        queue = sorted((cost(passage), passage) for passage in set(pool))
        while queue and words > 0:
            _, passage = heapq.heappop(queue)
            # Gains only fall, so a passage that still leads at its present gain is the best.
            if queue and (present := cost(passage)) > queue[0][0]:
                heapq.heappush(queue, (present, passage))
                continue
            covered.update(_names(passage))
            words -= len(passage.split())
            yield passage
