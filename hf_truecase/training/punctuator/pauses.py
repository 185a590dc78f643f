"""Fitting how much a pause, or a word that is drawn out, adds to the probability of each mark."""

from collections.abc import Sequence

import numpy as np
import torch

from ...corpora.transcripts import Transcript
from ...errors import InputError
from ...tasks.run_scores import RunScorer
from ...text.marks import MARKS
from ...text.pauses import FEATURES

_WEIGHT_DECAY = 1.0


def fit_pause_weights(scorer: RunScorer, transcripts: Sequence[Transcript]) -> list[list[float]]:
    """A logistic regression on top of the model's own scores, best fitted on text that the model has not seen."""
    marks_at = [text.marks_by_offset() for text in transcripts]
    rows = []
    for index, run, probabilities, pauses, _ in scorer.score([text.passage() for text in transcripts], None):
        for at, word in enumerate(run.words[:-1]):  # A turn's last word ends its sentence whatever the pause.
            if pauses[at].any() and word.end in marks_at[index]:
                rows.append((probabilities[at], pauses[at], marks_at[index][word.end]))
    if not rows:
        raise InputError("timed_files hold no words with times")
    scores, features, gold = (torch.from_numpy(np.array(column)) for column in zip(*rows, strict=True))
    weights = torch.zeros(FEATURES, len(MARKS), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = torch.nn.functional.cross_entropy(scores + features @ weights, gold, reduction="sum")
        total = (total + _WEIGHT_DECAY * weights.square().sum()) / len(gold)
        total.backward()
        return total

    optimizer.step(loss)
    return weights.detach().numpy().round(3).tolist()
