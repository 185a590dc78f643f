"""Number F1 on calls that exist both as written and with their numbers spelled out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from hf_truecase import Punctuator
from hf_truecase.corpora.transcripts import Transcript, read_transcripts
from hf_truecase.scripting import option

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?%?")


@dataclass
class NumberArguments:
    written_file: str = option(MISSING, "Earnings-22 as text, a turn on each line.")
    timed_file: str = option(MISSING, "The same calls, a word on each line, with some numbers spelled out.")
    peer: bool = option(False, "Also score damga, which needs the benchmark extra.")
    show_errors: bool = option(False, "List the sentences that it gets wrong.")


class SentencePair(NamedTuple):
    """`spoken` is in lower case, without marks or digits."""

    spoken: str
    written: str


def numbers_in(text: str) -> Counter[str]:
    """Those from 10 up, decimals and percentages, without their commas."""
    found = (number.replace(",", "") for number in _NUMBER.findall(text))
    return Counter(number for number in found if not (number.isdecimal() and int(number) < 10))


def _call_pairs(call: Transcript, written: Sequence[str]) -> tuple[list[SentencePair], int]:
    """Its sentences whose first word is found in both forms, and how many written words it covers."""
    spoken = [token.lower() for token in call.tokens]
    blocks = SequenceMatcher(None, spoken, [word.lower() for word in written]).get_matching_blocks()
    places = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    starts = [0, *(index + 1 for index, mark in enumerate(call.tags) if mark in (".", "?"))]
    starts = [start for start in starts if start in places]
    pairs = []
    for start, end in pairwise(starts):
        said = " ".join(spoken[start:end])
        if not re.search(r"\d", said) and places[end] - places[start] < 2 * (end - start) + 5:
            pairs.append(SentencePair(said, " ".join(written[places[start] : places[end]])))
    return pairs, max(block.b + block.size for block in blocks if block.size > 5)


def sentence_pairs(written_file: str, timed_file: str) -> Iterator[SentencePair]:
    """A sentence that has any digit in its spoken form is left out, as it would be right for nothing."""
    written = [token for turn in read_transcripts(written_file) for token in turn.tokens]
    for call in read_transcripts(timed_file):
        pairs, covered = _call_pairs(call, written[: len(call.tokens) + 500])
        written = written[covered:]
        yield from pairs


def number_scores(outputs: Sequence[str], pairs: Sequence[SentencePair]) -> dict[str, float]:
    """Precision, recall and F1, sentence by sentence."""
    right = predicted = gold = 0
    for output, pair in zip(outputs, pairs, strict=True):
        mine, theirs = numbers_in(output), numbers_in(pair.written)
        right, predicted, gold = right + (mine & theirs).total(), predicted + mine.total(), gold + theirs.total()
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(predicted + gold, 1),
        "numbers": gold,
    }


def score_numbers(arguments: NumberArguments) -> None:
    """Score `numbers=True` on Earnings-22, beside the best peer."""
    pairs = list(sentence_pairs(arguments.written_file, arguments.timed_file))
    spoken = [pair.spoken for pair in pairs]
    outputs = {"hf-truecase": Punctuator.from_pretrained(numbers=True, case=False)(spoken)}
    if arguments.peer:
        from damga import InverseNormalizer

        outputs["damga"] = list(map(InverseNormalizer(lang="en").normalize, spoken))
    for name, written in outputs.items():
        print(name, {measure: round(value, 4) for measure, value in number_scores(written, pairs).items()})
    for output, pair in zip(outputs["hf-truecase"], pairs, strict=True):
        if arguments.show_errors and numbers_in(output) != numbers_in(pair.written):
            print(f"{output}\n    {pair.written}")
