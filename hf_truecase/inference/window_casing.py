"""From windows of lower-case words, through either kind of truecaser, to their cased words."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from ..models.featurisers import pad_rows
from ..models.letter_case import apply_case, upper
from ..text.casings import copy_case
from ..text.windows import WordWindow
from .runtime import CHARACTERS, SPELLING, WORDS, Runtime

# Enough words on each side to cover what the character head sees.
_SPELLING_CONTEXT = 3


def _view(parts: Sequence[str]) -> list[str]:
    """Parts as a model reads them: accents composed, and any gap between words as one space."""
    view = [unicodedata.normalize("NFC", part) if index % 2 else part and " " for index, part in enumerate(parts)]
    return ["", *view[1:-1], ""]


def _as_typed(cased: str, composed: str, word: str) -> str:
    return cased if composed == word else copy_case(cased, word)


def case_by_characters(runtime: Runtime, windows: Sequence[WordWindow], caution: float) -> None:
    """Write the cased words into the windows."""
    views = [_view(window.parts) for window in windows]
    input_ids = pad_rows([runtime.featuriser.character_ids("".join(view)) for view in views])
    logits = runtime.run(CHARACTERS, {"input_ids": input_ids})
    capitals = (logits[..., 1] - logits[..., 0] > np.log(caution)).tolist()
    for (parts, *_), view, row in zip(windows, views, capitals, strict=True):
        ends = list(accumulate(map(len, view)))
        for index in range(1, len(parts), 2):
            cased = apply_case(view[index], row[ends[index - 1] : ends[index]])
            parts[index] = _as_typed(cased, view[index], parts[index])


def _mixed_spellings(runtime: Runtime, places: Sequence[tuple[list[str], int]]) -> Iterator[np.ndarray]:
    """For the word at each place, each character's chance of being a capital should the word be mixed."""
    input_ids, hints = [], []
    for parts, index in places:
        start = max(index - 1 - 2 * _SPELLING_CONTEXT, 0)
        view = _view(parts[start : index + 2 + 2 * _SPELLING_CONTEXT])
        before = sum(map(len, view[: index - start]))
        input_ids.append(runtime.featuriser.character_ids("".join(view)))
        hints.append((before, runtime.featuriser.case_hints(view[index - start])))
    padded = pad_rows(input_ids)
    case_hints = np.zeros_like(padded)
    for row, (before, hint) in zip(case_hints, hints, strict=True):
        row[before : before + len(hint)] = list(hint)
    chances = (1 + np.tanh(runtime.run(SPELLING, {"input_ids": padded, "case_hints": case_hints}) / 2)) / 2
    return (row[before : before + len(hint)] for row, (before, hint) in zip(chances, hints, strict=True))


def case_by_words(runtime: Runtime, windows: Sequence[WordWindow], caution: float) -> None:
    """Write the cased words into the windows.

    It gives the argmax of the model's character logits, but runs the character head only where that could tip it.
    """
    lengths = np.array([len(window.parts) // 2 for window in windows])
    is_word = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    word_features = runtime.featuriser.word_features([window.parts for window in windows])
    features = np.zeros((*is_word.shape, word_features.shape[1]), np.int64)
    features[is_word] = word_features
    classes = runtime.run(WORDS, {"word_features": features})
    if caution != 1:
        classes[..., 0] *= caution
        classes /= classes.sum(-1, keepdims=True)

    rows, columns = np.nonzero(is_word & (classes[..., 0] < 0.5))
    _, title, rest, mixed = classes[rows, columns].T
    first = title + rest
    is_open = (first <= 0.5) | ((rest <= 0.5) & (rest + mixed > 0.5))
    places = [(windows[row].parts, 2 * column + 1) for row, column in zip(rows.tolist(), columns.tolist(), strict=True)]
    if is_open.any():
        spellings = _mixed_spellings(runtime, [places[position] for position in np.flatnonzero(is_open)])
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
