"""Both kinds of truecaser, as the task sees them."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from typing import Protocol

import numpy as np

from ..languages.lexicon import Lexicon
from ..models.featurisers import TruecaserFeaturiser, pad_rows
from ..models.letter_case import apply_case, upper
from ..text.casings import copy_case, is_regular_spelling
from ..text.windows import TextWindow, normalise
from .backend import CHARACTERS, SPELLING, WORDS, Backend
from .identity import CASE_HEAD, Config, identity_of

# Enough words on each side to cover what the character head sees.
_SPELLING_CONTEXT = 3
LEAST_PROBABILITY = 1e-6


class CaseModel(Protocol):
    """A truecaser's network, with what it knows of words."""

    backend: Backend
    featuriser: TruecaserFeaturiser
    lexicon: Lexicon

    def restore(self, windows: Sequence[TextWindow], min_odds: float) -> None:
        """Write cased words into lower-case windows. A capital must be `min_odds` times as likely as lower case."""

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        """The log odds of a capital in one word of each lower-case text, which is as `split_with_gaps` gives it."""


def _as_typed(cased: str, composed: str, word: str) -> str:
    return cased if composed == word else copy_case(cased, word)


def _with_capitals(word: str, is_all_upper: bool) -> str:
    return upper(word) if is_all_upper else upper(word[0]) + word[1:]


def _add_evidence(classes: np.ndarray, window: TextWindow) -> None:
    """To the probabilities of a window's words, in place."""
    evidence = window.evidence or {}
    found = {word: evidence[offset] for word, offset in window.kept_words() if offset in evidence}
    if found:
        joined = np.log(classes[list(found)].clip(LEAST_PROBABILITY)) + list(found.values())
        weights = np.exp(joined - joined.max(1, keepdims=True))
        classes[list(found)] = weights / weights.sum(1, keepdims=True)


@dataclass
class CharacterModel:
    """The papers' truecaser, which decides each character."""

    backend: Backend
    featuriser: TruecaserFeaturiser
    lexicon: Lexicon

    def _odds(self, views: Sequence[list[str]]) -> np.ndarray:
        input_ids = pad_rows([self.featuriser.character_ids("".join(view)) for view in views])
        logits = self.backend.run(CHARACTERS, {"input_ids": input_ids})[CASE_HEAD]
        return logits[..., 1] - logits[..., 0]

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        views = list(map(normalise, texts))
        starts = [sum(map(len, view[: 2 * word + 1])) for view, word in zip(views, words, strict=True)]
        return self._odds(views)[np.arange(len(views)), starts]

    def restore(self, windows: Sequence[TextWindow], min_odds: float) -> None:
        views = [normalise(window.parts) for window in windows]
        capitals = (self._odds(views) > np.log(min_odds)).tolist()
        for (parts, *_), view, row in zip(windows, views, capitals, strict=True):
            ends = list(accumulate(map(len, view)))
            for index in range(1, len(parts), 2):
                cased = apply_case(view[index], row[ends[index - 1] : ends[index]])
                parts[index] = _as_typed(cased, view[index], parts[index])


@dataclass
class WordModel:
    """Decides between lower, Title, UPPER and mixed case for each word."""

    backend: Backend
    featuriser: TruecaserFeaturiser
    lexicon: Lexicon

    def _mixed_spellings(self, places: Sequence[tuple[list[str], int]]) -> Iterator[np.ndarray]:
        """For the word at each place, each character's probability of being a capital should the word be mixed."""
        input_ids, hints = [], []
        for parts, index in places:
            start = max(index - 1 - 2 * _SPELLING_CONTEXT, 0)
            view = normalise(parts[start : index + 2 + 2 * _SPELLING_CONTEXT])
            before = sum(map(len, view[: index - start]))
            input_ids.append(self.featuriser.character_ids("".join(view)))
            hints.append((before, self.featuriser.case_hints(view[index - start])))
        padded = pad_rows(input_ids)
        case_hints = np.zeros_like(padded)
        for row, (before, hint) in zip(case_hints, hints, strict=True):
            row[before : before + len(hint)] = list(hint)
        logits = self.backend.run(SPELLING, {"input_ids": padded, "case_hints": case_hints})[CASE_HEAD]
        probabilities = (1 + np.tanh(logits / 2)) / 2  # The sigmoid, in a form that cannot overflow.
        return (row[before : before + len(hint)] for row, (before, hint) in zip(probabilities, hints, strict=True))

    def _spell(self, word: str, capitals: np.ndarray, classes: np.ndarray) -> str:
        """`capitals` has each character's probability of being one should the word be mixed."""
        _, title, all_upper, mixed = classes
        probabilities = all_upper + mixed * capitals
        probabilities[0] += title
        cased = apply_case(word, probabilities > 0.5)
        known = self.featuriser.counts.mixed_spellings.get(word)
        if cased == known or not self.lexicon.is_english or is_regular_spelling(cased):
            return cased
        # Letters that are decided one by one can give a spelling such as `ConlL`.
        if known and mixed > max(title, all_upper):
            return known
        return _with_capitals(word, all_upper > title)

    def classes(self, texts: Sequence[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's probability of each class, and where the padded rows have a word."""
        lengths = np.array([len(parts) // 2 for parts in texts])
        is_word = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        word_features = self.featuriser.word_features(texts)
        features = np.zeros((*is_word.shape, word_features.shape[1]), np.int64)
        features[is_word] = word_features
        return self.backend.run(WORDS, {"word_features": features})[CASE_HEAD], is_word

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        probabilities = self.classes(texts)[0][np.arange(len(texts)), words].clip(LEAST_PROBABILITY)
        return np.log(probabilities[:, 1:].sum(1) / probabilities[:, 0])

    def restore(self, windows: Sequence[TextWindow], min_odds: float) -> None:
        """The argmax of the character logits, but for odd spellings. Their head runs only where it could tip that."""
        classes, is_word = self.classes([window.parts for window in windows])
        for row, window in zip(classes, windows, strict=True):
            if window.evidence:
                _add_evidence(row, window)
        if min_odds != 1:
            classes[..., 0] *= min_odds
            classes /= classes.sum(-1, keepdims=True)

        rows, columns = np.nonzero(is_word & (classes[..., 0] < 0.5))
        chosen = classes[rows, columns]
        _, title, all_upper, mixed = chosen.T
        is_open = (title + all_upper <= 0.5) | ((all_upper <= 0.5) & (all_upper + mixed > 0.5))
        places = []
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            places.append((windows[row].parts, 2 * column + 1))
        if is_open.any():
            spellings = self._mixed_spellings(list(compress(places, is_open)))
        needs_spelling, is_all_upper = is_open.tolist(), (all_upper > 0.5).tolist()
        for number, (parts, index) in enumerate(places):
            word = unicodedata.normalize("NFC", parts[index])
            if needs_spelling[number]:
                cased = self._spell(word, next(spellings), chosen[number])
            else:
                cased = _with_capitals(word, is_all_upper[number])
            parts[index] = _as_typed(cased, word, parts[index])


def case_model(name: str, config: Config, backend: Backend, featuriser: TruecaserFeaturiser) -> CaseModel:
    """The kind of truecaser that `config` describes."""
    language = identity_of(config, name, lambda: featuriser.counts).language
    lexicon = Lexicon(language, lambda: featuriser.counts)
    if config["encoder_type"] == "char":
        return CharacterModel(backend, featuriser, lexicon)
    return WordModel(backend, featuriser, lexicon)
