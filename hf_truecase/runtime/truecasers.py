"""Both kinds of truecaser, as the task sees them."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol

import numpy as np
import regex

from ..models.case_counts import MIXED_WORD, word_class
from ..models.featurisers import TruecaserFeaturiser, pad_rows
from ..models.letter_case import apply_case, upper
from ..text.casings import copy_case
from ..text.conventions import knows_english
from ..text.windows import TextWindow, normalise
from .backend import CHARACTERS, SPELLING, WORDS, Backend

# Enough words on each side to cover what the character head sees.
_SPELLING_CONTEXT = 3
# Whole words and acronyms in a row, as in OpenAI, after any short prefix, as in iPad or DeLuca; or an acronym's plural.
_REGULAR_MIXED = regex.compile(r"(?:\p{Ll}|Mc|D[aeiu]|L[ae])?(?:\p{Lu}\p{Ll}{2,}+|\p{Lu}{2,}s?(?!\p{Ll}))++")


class CaseModel(Protocol):
    backend: Backend
    featuriser: TruecaserFeaturiser

    def restore(self, windows: Sequence[TextWindow], min_odds: float) -> None:
        """Write cased words into lower-case windows. A capital must be `min_odds` times as likely as lower case."""

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        """The log odds of a capital in one word of each lower-case text, which is as `split_with_gaps` gives it."""


def _as_typed(cased: str, composed: str, word: str) -> str:
    return cased if composed == word else copy_case(cased, word)


def _is_regular(spelling: str) -> bool:
    return not spelling.isalpha() or word_class(spelling) != MIXED_WORD or bool(_REGULAR_MIXED.fullmatch(spelling))


@dataclass
class CharacterModel:
    backend: Backend
    featuriser: TruecaserFeaturiser

    def _odds(self, views: Sequence[list[str]]) -> np.ndarray:
        input_ids = pad_rows([self.featuriser.character_ids("".join(view)) for view in views])
        logits = self.backend.run(CHARACTERS, {"input_ids": input_ids})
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
    backend: Backend
    featuriser: TruecaserFeaturiser

    def _mixed_spellings(self, places: Sequence[tuple[list[str], int]]) -> Iterator[np.ndarray]:
        """For the word at each place, each character's chance of being a capital should the word be mixed."""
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
        chances = (1 + np.tanh(self.backend.run(SPELLING, {"input_ids": padded, "case_hints": case_hints}) / 2)) / 2
        return (row[before : before + len(hint)] for row, (before, hint) in zip(chances, hints, strict=True))

    def _plainest(self, word: str, title: float, capitals: float, mixed: float) -> str:
        """In place of a spelling such as `ConlL`, which letters that are decided one by one can give."""
        if (known := self.featuriser.counts.mixed_spellings.get(word)) and mixed > max(title, capitals):
            return known
        return upper(word) if capitals > title else upper(word[0]) + word[1:]

    def _classes(self, texts: Sequence[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's chance of each class, and where the padded rows have a word."""
        lengths = np.array([len(parts) // 2 for parts in texts])
        is_word = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        word_features = self.featuriser.word_features(texts)
        features = np.zeros((*is_word.shape, word_features.shape[1]), np.int64)
        features[is_word] = word_features
        return self.backend.run(WORDS, {"word_features": features}), is_word

    def capital_odds(self, texts: Sequence[list[str]], words: Sequence[int]) -> np.ndarray:
        chances = self._classes(texts)[0][np.arange(len(texts)), words].clip(1e-6)
        return np.log(chances[:, 1:].sum(1) / chances[:, 0])

    def restore(self, windows: Sequence[TextWindow], min_odds: float) -> None:
        """The argmax of the character logits, but for odd spellings. Their head runs only where it could tip that."""
        classes, is_word = self._classes([window.parts for window in windows])
        if min_odds != 1:
            classes[..., 0] *= min_odds
            classes /= classes.sum(-1, keepdims=True)

        rows, columns = np.nonzero(is_word & (classes[..., 0] < 0.5))
        _, title, rest, mixed = classes[rows, columns].T
        first = title + rest
        is_open = (first <= 0.5) | ((rest <= 0.5) & (rest + mixed > 0.5))
        places = [
            (windows[row].parts, 2 * column + 1) for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
        ]
        if is_open.any():
            spellings = self._mixed_spellings([places[position] for position in np.flatnonzero(is_open)])
        for position, ((parts, index), needs_spelling, is_upper) in enumerate(
            zip(places, is_open.tolist(), (rest > 0.5).tolist(), strict=True)
        ):
            word = unicodedata.normalize("NFC", parts[index])
            if needs_spelling:
                chances = rest[position] + mixed[position] * next(spellings)
                chances[0] += title[position]
                cased = apply_case(word, chances > 0.5)
                counts = self.featuriser.counts
                if cased != counts.mixed_spellings.get(word) and not _is_regular(cased) and knows_english(counts):
                    cased = self._plainest(word, title[position], rest[position], mixed[position])
            else:
                cased = upper(word) if is_upper else upper(word[0]) + word[1:]
            parts[index] = _as_typed(cased, word, parts[index])


CASE_MODELS: dict[str, type[CharacterModel | WordModel]] = {"char": CharacterModel, "word": WordModel}
