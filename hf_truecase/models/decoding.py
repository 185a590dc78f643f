"""The best tag sequence under a CRF, and each tag's probability. It needs no torch, so any back end can use it."""

from collections.abc import Sequence

import numpy as np

# Keeps one path alive in the probability domain, however sure the emissions are of a forbidden tag.
_LOWEST_EMISSION = -200.0


def forbidden_moves(labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The tags that cannot start an IOB2 sequence [tags], and the moves that it cannot hold [from, to]."""
    inside = [label.startswith("I-") and f"B-{label[2:]}" in labels for label in labels]
    moves = [
        [
            is_inside and source not in (target, f"B-{target[2:]}")
            for target, is_inside in zip(labels, inside, strict=True)
        ]
        for source in labels
    ]
    return np.array(inside), np.array(moves)


class Decoder:
    def __init__(self, labels: Sequence[str], start: np.ndarray, transitions: np.ndarray, end: np.ndarray) -> None:
        bad_starts, bad_moves = forbidden_moves(labels)
        self.start = np.where(bad_starts, -np.inf, start.astype(np.float64))
        self.transitions = np.where(bad_moves, -np.inf, transitions.astype(np.float64))
        self.end = end.astype(np.float64)

    def best_tags(self, emissions: np.ndarray) -> np.ndarray:
        """The Viterbi path for `emissions` [words, tags]."""
        path = np.zeros(len(emissions), dtype=np.int64)
        if not len(emissions):
            return path
        sources = np.zeros(emissions.shape, dtype=np.int64)
        score = self.start + emissions[0]
        for step in range(1, len(emissions)):
            candidates = score[:, None] + self.transitions
            sources[step] = candidates.argmax(0)
            score = candidates.max(0) + emissions[step]
        path[-1] = (score + self.end).argmax()
        for step in range(len(emissions) - 1, 0, -1):
            path[step - 1] = sources[step, path[step]]
        return path

    def marginals(self, emissions: np.ndarray) -> np.ndarray:
        """Each word's probability of each tag [words, tags], by the scaled forward-backward algorithm."""
        weights = np.exp(np.maximum(emissions - emissions.max(1, keepdims=True), _LOWEST_EMISSION, dtype=np.float64))
        moves = np.exp(self.transitions)
        result = np.empty_like(weights)
        before, after = np.exp(self.start), np.exp(self.end)
        for step, weight in enumerate(weights):
            result[step] = before = before * weight
            before = (before / before.sum()) @ moves
        for step in range(len(weights) - 1, -1, -1):
            result[step] *= after
            after = moves @ (after * weights[step])
            after /= after.sum()
        return result / result.sum(1, keepdims=True)
