"""What a file's times say about the mark after each word."""

from collections.abc import Sequence

import numpy as np

from .edits import Timed

# A feature is a value's share in one of these knots, so the weights draw a line through them.
_PAUSE_SECONDS = (0.0, 0.05, 0.15, 0.3, 0.6, 1.2, 2.5)
# Speakers draw out the last word of a phrase. This is the log of its length over what its letters would take.
_LENGTHENING = (-0.8, -0.3, 0.0, 0.3, 0.8)
FEATURES = len(_PAUSE_SECONDS) + len(_LENGTHENING)
_LETTERS_ADDED, _PACE_WORDS = 2, 20
# Cues often follow each other at once, whatever the speaker did. So only a real gap between two counts.
_LEAST_CUE_GAP = 0.3


def _shares(values: np.ndarray, knots: Sequence[float]) -> np.ndarray:
    return np.stack([np.interp(values, knots, row) for row in np.eye(len(knots))], axis=1)


def pause_features(times: Sequence[Timed], word_ends: Sequence[int]) -> np.ndarray:
    """A row for each word, which is zero unless both it and the next word have times.

    `times` has one entry after another, so a word without times lies between two that do not touch.
    """
    features, ends = np.zeros((len(word_ends), FEATURES)), np.asarray(word_ends)
    if len(times) < 2 or not len(ends):
        return features
    starts, stops, begins, finishes, is_spoken = np.array(times, float).T
    last_words, first_words = (np.asarray(ends.searchsorted(edges)) for edges in (stops, starts + 1))
    gaps = begins[1:] - finishes[:-1]
    is_known = (first_words[1:] == last_words[:-1] + 1) & (first_words[1:] < len(ends)) & (gaps > -_LEAST_CUE_GAP)
    is_known &= (is_spoken[:-1] > 0) | (gaps >= _LEAST_CUE_GAP)
    # Each word is set against the pace of those just before it, since speakers differ.
    pace = np.log(np.maximum(finishes - begins, 0.01) / (stops - starts + _LETTERS_ADDED))
    counts = np.minimum(np.arange(1, len(pace) + 1), _PACE_WORDS)
    lengthening = pace - np.convolve(pace, np.ones(_PACE_WORDS))[: len(pace)] / counts
    rows = np.hstack([_shares(gaps, _PAUSE_SECONDS), (_shares(lengthening, _LENGTHENING) * is_spoken[:, None])[:-1]])
    features[last_words[:-1][is_known]] = rows[is_known]
    return features
