"""pytorch-crf's layer, with IOB2 constraints and a loss that allows partly known tags."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torchcrf import CRF

from .decoding import Decoder, forbidden_moves

# A log weight. It leaves a forbidden path no probability to speak of, and yet a finite loss if the labels hold one.
_FORBIDDEN = -150.0


def _log_partition(scores: Tensor, mask: Tensor, start: Tensor, moves: Tensor, end: Tensor) -> Tensor:
    """For each row, the log of the summed weights of all its paths; 0 if it has no words. All inputs are logs.

    The gradient is the expected counts, which the scaled forward-backward algorithm gives for a few small matrix
    products a word. Autograd through pytorch-crf's loop of `logsumexp` takes many times as long.
    """
    with torch.no_grad():
        peaks = scores.amax(-1, keepdim=True)
        weights, move_weights = (scores - peaks).clamp(min=_FORBIDDEN).exp().transpose(0, 1), moves.exp()
        forwards, scales, reached = [], [], start.exp()
        for weight in weights:
            reached = reached * weight
            scales.append(reached.sum(-1, keepdim=True))
            forwards.append(reached / scales[-1])
            reached = forwards[-1] @ move_weights
        before, scale = torch.stack(forwards), torch.stack(scales)
        is_last = (mask & ~torch.nn.functional.pad(mask[:, 1:], (0, 1))).T.unsqueeze(-1)
        closing = (before * end.exp()).sum(-1, keepdim=True)
        endings, weights = is_last * end.exp() / closing, weights / scale
        backwards, onward = [], torch.zeros_like(reached)
        for ending, weight in zip(endings.flip(0), weights.flip(0), strict=True):
            backwards.append(torch.addmm(ending, onward, move_weights.T))
            onward = backwards[-1] * weight
        after = torch.stack(backwards[::-1])
        tag_counts = (before * after).transpose(0, 1)
        move_counts = move_weights * torch.einsum("tbi,tbj->bij", before[:-1], (after * weights)[1:])
        total = ((scale.log() + is_last * closing.log()).transpose(0, 1) + peaks).squeeze(-1).mul(mask).sum(1)
    linear = (tag_counts * scores).sum((1, 2)) + (move_counts * moves).sum((1, 2))
    linear = linear + tag_counts[:, 0] @ start + (before * endings).sum(0) @ end
    return total + (linear - linear.detach())


class ConstrainedCRF(CRF):
    """A CRF that forbids the moves that IOB2 does."""

    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__(len(labels), batch_first=True)
        self.set_labels(labels)

    def set_labels(self, labels: Sequence[str]) -> None:
        self.labels, self.num_tags = list(labels), len(labels)
        self._bad_starts, self._bad_moves = forbidden_moves(labels)

    def _constrained(self) -> tuple[Tensor, Tensor]:
        """The log weights of starts and of moves."""
        device = self.transitions.device
        bad_starts, bad_moves = (torch.as_tensor(bad).to(device) for bad in (self._bad_starts, self._bad_moves))
        start = self.start_transitions.double().masked_fill(bad_starts, _FORBIDDEN)
        return start, self.transitions.double().masked_fill(bad_moves, _FORBIDDEN)

    def log_marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Each word's log probability of each tag, with a gradient, for losses that judge one word at a time."""
        (start, moves), scores = self._constrained(), emissions.double().unbind(1)
        end = self.end_transitions.double().expand_as(scores[0])
        before, after = [start + scores[0]], [end]
        for score in scores[1:]:
            before.append((before[-1].unsqueeze(2) + moves).logsumexp(1) + score)
        for step in range(len(scores) - 1, 0, -1):
            onward = (moves + (scores[step] + after[-1]).unsqueeze(1)).logsumexp(2)
            after.append(torch.where(mask[:, step, None], onward, end))
        return (torch.stack(before, 1) + torch.stack(after[::-1], 1)).log_softmax(-1).float()

    def loss(self, emissions: Tensor, allowed: Tensor, mask: Tensor) -> Tensor:
        """For each row, minus the log probability of all valid paths that keep to `allowed` [batch, words, tags].

        With one allowed tag for each word, that is the usual CRF loss. `mask` must have no holes.
        """
        start, moves = self._constrained()
        scores = emissions.double()
        shut_off = scores.detach().amin(-1, keepdim=True) + _FORBIDDEN
        both = torch.cat([scores, torch.where(allowed, scores, shut_off)])
        totals = _log_partition(both, mask.repeat(2, 1), start, moves, self.end_transitions.double())
        among_all, among_allowed = totals.chunk(2)
        return (among_all - among_allowed).float()

    def decoder(self) -> Decoder:
        weights = self.start_transitions, self.transitions, self.end_transitions
        start, transitions, end = (weight.detach().float().cpu().numpy() for weight in weights)
        return Decoder(self.labels, start, transitions, end)

    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> list[list[int]]:
        """The best valid path for each row."""
        return [tags.tolist() for tags, _ in self.decode_with_marginals(emissions, mask)]

    def decode_with_marginals(
        self, emissions: Tensor, mask: Tensor | None = None
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        rows = emissions.detach().float().cpu().numpy()
        lengths = [emissions.size(1)] * len(rows) if mask is None else mask.sum(1).tolist()
        return self.decoder().decode([row[:length] for row, length in zip(rows, lengths, strict=True)])
