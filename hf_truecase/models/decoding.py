"""The best tag sequence under a CRF, and each tag's probability. It needs no torch, so any back end can use it."""

from collections.abc import Sequence

import numpy as np

# Keeps one path alive in the probability domain, however sure the emissions are of a forbidden tag.
_LOWEST_EMISSION = -200.0


def forbidden_moves(labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The tags that cannot start an IOB2 sequence [tags], and the moves that it cannot hold [from, to]."""
    inside = np.array([label.startswith("I-") and f"B-{label[2:]}" in labels for label in labels])
    opens_another = [[source not in (target, f"B-{target[2:]}") for target in labels] for source in labels]
    return inside, inside & np.array(opens_another)


class Decoder:
    """A CRF's best paths and marginals, in NumPy."""

    def __init__(self, labels: Sequence[str], start: np.ndarray, transitions: np.ndarray, end: np.ndarray) -> None:
        bad_starts, bad_moves = forbidden_moves(labels)
        self.start = np.where(bad_starts, -np.inf, start.astype(np.float64))
        self.transitions = np.where(bad_moves, -np.inf, transitions.astype(np.float64))
        self.end = end.astype(np.float64)

    def decode(self, rows: Sequence[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each row of emissions [words, tags], the Viterbi path and each word's probability of each tag."""
        order = sorted(range(len(rows)), key=lambda row: -len(rows[row]))
        lengths = np.array([len(rows[row]) for row in order])
        emissions = np.zeros((max([1, *lengths]), len(rows), len(self.start)))
        for column, row in enumerate(order):
            emissions[: lengths[column], column] = rows[row]
        # With the longest first, the rows that have a word at a step are the first `active[step]`.
        active = (np.arange(len(emissions))[:, None] < lengths).sum(1).tolist()
        paths, marginals = self._best_paths(emissions, active), self._marginals(emissions, active)
        return [(paths[: lengths[at], at], marginals[: lengths[at], at]) for at in np.argsort(order)]

    def _best_paths(self, emissions: np.ndarray, active: list[int]) -> np.ndarray:
        scores = emissions.copy()
        scores[0] += self.start
        moves = self.transitions[:, None]
        for step, count in enumerate(active[1:], 1):
            scores[step, :count] += (scores[step - 1, :count].T[..., None] + moves).max(0)
        paths = np.zeros(emissions.shape[:2], dtype=np.int64)
        onward, into = np.tile(self.end, (emissions.shape[1], 1)), self.transitions.T
        for step in reversed(range(len(active))):
            count = active[step]
            paths[step, :count] = best = (scores[step, :count] + onward[:count]).argmax(1)
            onward[:count] = into[best]
        return paths

    def _marginals(self, emissions: np.ndarray, active: list[int]) -> np.ndarray:
        """By the scaled forward-backward algorithm."""
        weights = np.exp(np.maximum(emissions - emissions.max(2, keepdims=True), _LOWEST_EMISSION))
        moves, result = np.exp(self.transitions), np.ones_like(weights)
        before, after = (np.tile(np.exp(edge), (weights.shape[1], 1)) for edge in (self.start, self.end))
        for step, count in enumerate(active):
            result[step, :count] = before = before[:count] * weights[step, :count]
            before = (before / before.sum(1, keepdims=True)) @ moves
        for step in reversed(range(len(active))):
            count = active[step]
            result[step, :count] *= after[:count]
            reached = (after[:count] * weights[step, :count]) @ moves.T
            after[:count] = reached / reached.sum(1, keepdims=True)
        return result / result.sum(2, keepdims=True)
