"""A sample of the labelled text, as rows that a tagger's own training reads."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass

from hf_truecase.corpora.tagged import write_jsonl
from hf_truecase.models.words import word_spans
from hf_truecase.scripting import option
from hf_truecase.text.tags import UNKNOWN_TYPE, continuation, to_iob2

from .corpus import numbers_by_name, read_sources, source_weights
from .heads import CLASSES, EIGHTEEN_TYPES, FOUR_TYPES, one_of
from .names import NameSwapper
from .noise import Noise, add_noise
from .passages import Word, draw_passage
from .tags import allowed_tags

_OPEN = f"I-{UNKNOWN_TYPE}"
_PASSAGE_CHARACTERS = 400
_NOISE = Noise(short=0.7, spelled_numbers=0.3, unhyphenated=0.2, undotted=0.5, misheard=0)


@dataclass
class SamplingArguments:
    text_dir: str = option(MISSING, "The labelled text. What people tagged is not drawn.")
    head: str = option(MISSING, "Whose tags to write.", choices=[FOUR_TYPES, EIGHTEEN_TYPES])
    output_file: str = option(MISSING, "Gets the rows, as JSONL.")
    rows: int = option(10_000, "How many.")
    mix: list[str] = option([], "Sources to draw more or less often than by their size, as in *news=3.")
    unpunctuated: float = option(0.4, "Share of rows that are raw speech.")
    names_file: str | None = option(None, "As `names` writes it.")
    swapped_names: float = option(0.0, "Share of rows with other names. Needs --names_file.")
    seed: int = option(0, "Seed of the draws.")


def _tagged_tokens(word: Word, shows_marks: bool, tags_by_label: dict[int, str], head: str) -> list[tuple[str, str]]:
    """A word stays whole unless its tag changes within it. A disputed tag is left open."""
    text, codes = ("".join(word.written), word.tags) if shows_marks else (word.written.word, word.own_tags)
    tokens: list[tuple[str, str]] = []
    last_end = None
    for start, end in word_spans(text):
        tag = tags_by_label.get(allowed_tags(codes[start])[head], _OPEN)
        if start == last_end and tag == continuation(tokens[-1][1]):
            tokens[-1] = tokens[-1][0] + text[start:end], tokens[-1][1]
        else:
            tokens.append((text[start:end], tag))
        last_end = end
    return tokens


def as_iob2(tags: Sequence[str]) -> list[str]:
    """The rest of a name whose start is disputed is left open too, or it would be taught as a name of its own."""
    kept: list[str] = []
    for tag in tags:
        kept.append(_OPEN if tag.startswith("I-") and kept[-1:] == [_OPEN] else tag)
    return to_iob2(kept)


def _rows(arguments: SamplingArguments) -> Iterator[dict[str, list[str]]]:
    rng = random.Random(arguments.seed)
    sources = [source for source in read_sources(arguments.text_dir) if not source.is_tokenised]
    weights = source_weights(sources, numbers_by_name(arguments.mix))
    tags_by_label = {one_of([index]): tag for index, tag in enumerate(CLASSES[arguments.head])}
    names = NameSwapper(arguments.names_file) if arguments.names_file else None
    for source in rng.choices(sources, weights, k=arguments.rows):
        words = draw_passage(source, _PASSAGE_CHARACTERS, _NOISE.short, rng).words
        if names and rng.random() < arguments.swapped_names:
            words = names.swap(words, rng)
        is_raw = rng.random() < arguments.unpunctuated
        pairs = []
        for word in add_noise(words, source.language, is_raw, _NOISE, rng):
            pairs += _tagged_tokens(word, not is_raw, tags_by_label, arguments.head)
        if pairs:
            yield {"tokens": [token for token, _ in pairs], "ner_tags": as_iob2([tag for _, tag in pairs])}


def write_sample(arguments: SamplingArguments) -> None:
    """Draw model-labelled rows for a tagger's training."""
    write_jsonl(arguments.output_file, _rows(arguments))
