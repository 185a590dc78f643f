"""Tagged sentences as a speech recogniser would write them: without marks, and perhaps with numbers as words."""

import random

from hf_truecase.corpora.sentences import Sentence
from hf_truecase.text.marks import written_words
from hf_truecase.text.tags import OUTSIDE, continuation, to_iob2
from hf_truecase.training.punctuator.number_words import CURRENCIES, SCALES, number_words


def without_marks(sentence: Sentence) -> Sentence:
    pairs = zip(sentence.tokens, sentence.tags, strict=True)
    kept = [(token, tag) for token, tag in pairs if written_words(token)]
    return Sentence([token for token, _ in kept], to_iob2([tag for _, tag in kept]))


def with_numbers_as_words(sentence: Sentence, rng: random.Random) -> Sentence:
    """`$5 million` is said as "five million dollars", and all of that keeps the number's tag."""
    tokens, tags, pending = list[str](), list[str](), list(zip(sentence.tokens, sentence.tags, strict=True))[::-1]
    while pending:
        token, tag = pending.pop()
        if token in CURRENCIES and pending and number_words(token + pending[-1][0]):
            amount, amount_tag = pending.pop()
            token, tag = token + amount, amount_tag if tag == OUTSIDE else tag
        words = number_words(token, rng) or (["percent"] if token == "%" else [token])
        if token[:1] in CURRENCIES and len(words) > 1 and pending and pending[-1][0] in SCALES:
            words.insert(-1, pending.pop()[0])
        tokens += words
        tags += [tag, *[continuation(tag)] * (len(words) - 1)]
    return Sentence(tokens, to_iob2(tags))
