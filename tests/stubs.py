"""Stand-ins for the bundled models, which follow word lists. Tests of formats and plumbing need no weights."""

import re
from collections import Counter
from functools import cache
from types import SimpleNamespace

import numpy as np
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from hf_truecase.languages.lexicon import Lexicon
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.models.letter_case import lower, upper
from hf_truecase.runtime.classifiers import StockClassifier
from hf_truecase.text.casings import copy_case

NAMES = {
    "PER": "Anna Berg Omar Maria Lopez Lindqvist John Carter Wei Zhang",
    "LOC": "Oslo Paris London Rome Lima Berlin Sweden",
    "ORG": "NASA IBM BBC",
    "MISC": "French",
}
PHRASES = {"new york": "LOC"}
CAPITALISED = "I Monday"
COMMON = """
    a about and are at call for from he hello in is it left me met my not of on said she so that the there they this to
    was we went will with you co dot example five mail percent point sold twelve uk
"""
TYPES = {lower(name): kind for kind, names in NAMES.items() for name in names.split()}
SPELLINGS = {lower(word): word for word in " ".join([*NAMES.values(), CAPITALISED]).split()}
SPELLINGS["will"] = "will"


@cache
def lexicon():
    counts = Counter(dict.fromkeys([*SPELLINGS.values(), *COMMON.split()], 1000)) + Counter(Will=100)
    return Lexicon("en", lambda: CaseCounts.from_spellings(counts))


def word_types(words):
    types = [TYPES.get(word) for word in words]
    for index in range(len(words) - 1):
        kind = PHRASES.get(" ".join(words[index : index + 2]))
        if kind:
            types[index : index + 2] = kind, kind
    return types


class Backend:
    """The scores come with the inputs."""

    name, batch_room = "stub", 1400

    def __init__(self, *heads):
        self.heads = {head: [] for head in heads}

    def threads(self, asked):
        return 1

    def classify(self, windows, threads):
        for window in windows:
            yield window, dict(zip(self.heads, window[0]["scores"], strict=True))


class Truecaser:
    """Gives a capital to names and to the first word of a sentence."""

    def __init__(self):
        self.backend, self.lexicon = Backend("case"), lexicon()
        self.featuriser = SimpleNamespace(counts=self.lexicon.counts)

    def restore(self, windows, min_odds):
        for parts, *_ in windows:
            words, starts_sentence = parts[1::2], True
            for index, (word, kind) in enumerate(zip(words, word_types(words), strict=True)):
                if word in SPELLINGS and SPELLINGS[word] != word:
                    parts[2 * index + 1] = copy_case(SPELLINGS[word], word)
                elif starts_sentence or kind:
                    parts[2 * index + 1] = upper(word[0]) + word[1:]
                if word.isalnum() or word in ".?!":
                    starts_sentence = word in ".?!" and bool(parts[2 * index + 2])

    def capital_odds(self, texts, words):
        return np.array(
            [5.0 if parts[2 * word + 1] in TYPES else -5.0 for parts, word in zip(texts, words, strict=True)]
        )


class Classifier(StockClassifier):
    """A piece is a word. `label` gives the labels of a window's lower-case words."""

    def __init__(self, name, head, labels, label):
        tokenizer = Tokenizer(models.WordLevel({"?": 0}, "?"))
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\p{L}\p{N}\p{M}]+|\S"), "removed", invert=True)
        config = {"id2label": dict(enumerate(labels)), "casing_scenario": "mixed"}
        if head == "marks":
            config["punctuation"] = {}
        task = "punctuator" if head == "marks" else "tagger"
        config["hf_truecase"] = {"task": task, "language": "en", "heads": [{"name": head, "labels": labels}]}
        super().__init__(name, config, Backend(head), tokenizer, False)
        self.labels, self.label = labels, label

    def features(self, view, spans, encoding, true_case):
        chosen = self.label([lower(view[start:end]) for start, end in encoding.offsets])
        return {"scores": [one_hot(chosen, self.labels)]}


def one_hot(chosen, labels):
    return 10 * np.eye(len(labels), dtype=np.float32)[list(map(labels.index, chosen))]


def tags(words):
    types = word_types(words)
    return [
        f"{'I' if kind == last else 'B'}-{kind}" if kind else "O"
        for last, kind in zip([None, *types], types, strict=False)
    ]


def marks(words):
    """A sentence ends before a pronoun that opens the next, and is a question if it opens like one."""
    chosen, opening = [], None
    for word, following in zip(words, [*words[1:], None], strict=False):
        opening = opening or word
        if word in ".?!":
            opening = None
        if following in (None, "we", "it") and re.match(r"\w", word):
            chosen.append("QUESTION" if opening in ("how", "where", "what") else "PERIOD")
            opening = None
        else:
            chosen.append("O")
    return chosen


MULTI_HEADS = {
    "marks": ["O", "COMMA", "PERIOD", "QUESTION"],
    "case": ["LOWER", "TITLE", "UPPER", "MIXED"],
    "opener": ["NO_OPENER", "OPENER"],
}
MULTI_CASES = dict.fromkeys(
    ["bahnhof", "katze", "berlin", "europe", "madrid", "oktober", "ijssel", "hertogenbosch"], "TITLE"
)
MULTI_CASES |= {"eu": "UPPER", "gmbh": "MIXED"}
QUESTION_WORDS = ["wo", "où", "dónde", "qué", "waar", "dove", "onde"]


class Multilingual(Classifier):
    """A sentence ends before a pronoun that opens the next, and is a question if it holds a question word."""

    def __init__(self, name):
        super().__init__(name, "marks", MULTI_HEADS["marks"], None)
        self.backend = Backend(*MULTI_HEADS)
        self.config["id2label"] = dict(enumerate(label for labels in MULTI_HEADS.values() for label in labels))
        self.config["hf_truecase"] = {
            "task": "punctuator",
            "language": None,
            "languages": ["de", "es", "fr", "it", "nl", "pt"],
            "heads": [{"name": head, "labels": labels} for head, labels in MULTI_HEADS.items()],
        }

    def features(self, view, spans, encoding, true_case):
        words = [view[start:end] for start, end in encoding.offsets]
        chosen, asks = [], False
        for word, following in zip(words, [*words[1:], None], strict=True):
            asks = word in QUESTION_WORDS or (asks and word not in ".?")
            if following in (None, "ich", "yo", "je", "ik"):
                chosen.append("QUESTION" if asks else "PERIOD")
                asks = False
            else:
                chosen.append("COMMA" if following in ("weil", "dónde") else "O")
        cases = [MULTI_CASES.get(word, "LOWER") for word in words]
        openers = ["OPENER" if word in QUESTION_WORDS else "NO_OPENER" for word in words]
        return {"scores": list(map(one_hot, (chosen, cases, openers), MULTI_HEADS.values()))}


def head_lexicon(language):
    return Lexicon(language, lambda: CaseCounts.from_spellings({"GmbH": 100, "der": 1000, "ist": 1000}))


def model(name):
    if name == "punctuator-multi":
        return Multilingual(name)
    if name == "truecaser-en":
        return Truecaser()
    if name == "punctuator-en":
        return Classifier(name, "marks", ["O", "COMMA", "PERIOD", "QUESTION"], marks)
    return Classifier(name, "tags", ["O", *(f"{prefix}-{kind}" for kind in NAMES for prefix in "BI")], tags)
