"""Both kinds of truecaser, as the task sees them."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol

import numpy as np

from ..models.featurisers import TruecaserFeaturiser, pad_rows
from ..models.letter_case import apply_case, upper
from ..text.casings import copy_case
from ..text.windows import TextWindow, normalise
from .backend import CHARACTERS, SPELLING, WORDS, Backend

# Enough words on each side to cover what the character head sees.
_SPELLING_CONTEXT = 3


class CaseModel(Protocol):
    backend: Backend
    featuriser: TruecaserFeaturiser

    def restore(self, windows: Sequence[TextWindow], min_odds: float) -> None:
        """Write cased words into lower-case windows. A capital must be `min_odds` times as likely as lower case."""


def _as_typed(cased: str, composed: str, word: str) -> str:
    return cased if composed == word else copy_case(cased, word)


@dataclass
class CharacterModel:
    backend: Backend
    featuriser: TruecaserFeaturiser

    def restore(self, windows: Sequence[TextWindow], min_odds: float) -> None:
        views = [normalise(window.parts) for window in windows]
        input_ids = pad_rows([self.featuriser.character_ids("".join(view)) for view in views])
        logits = self.backend.run(CHARACTERS, {"input_ids": input_ids})
        capitals = (logits[..., 1] - logits[..., 0] > np.log(min_odds)).tolist()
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

    def restore(self, windows: Sequence[TextWindow], min_odds: float) -> None:
        """The argmax of the model's character logits. The character head runs only where it could tip that."""
        lengths = np.array([len(window.parts) // 2 for window in windows])
        is_word = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        word_features = self.featuriser.word_features([window.parts for window in windows])
        features = np.zeros((*is_word.shape, word_features.shape[1]), np.int64)
        features[is_word] = word_features
        classes = self.backend.run(WORDS, {"word_features": features})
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
            else:
                cased = upper(word) if is_upper else upper(word[0]) + word[1:]
            parts[index] = _as_typed(cased, word, parts[index])


CASE_MODELS: dict[str, type[CharacterModel | WordModel]] = {"char": CharacterModel, "word": WordModel}
