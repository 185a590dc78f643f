"""pytorch-crf's layer, with IOB2 constraints and a loss that allows partly known tags."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torchcrf import CRF

from .decoding import Decoder, forbidden_moves

# pytorch-crf multiplies scores by its mask, which would turn -inf into NaN.
_FORBIDDEN = -1e4


class ConstrainedCRF(CRF):
    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__(len(labels), batch_first=True)
        self.labels = list(labels)
        self._bad_starts, self._bad_moves = forbidden_moves(labels)

    def loss(self, emissions: Tensor, allowed: Tensor, mask: Tensor) -> Tensor:
        """For each row, minus the log probability of all valid paths that keep to `allowed` [batch, words, tags].

        With one allowed tag for each word, that is the usual CRF loss. `mask` must have no holes.
        """
        bad_starts, bad_moves = (torch.as_tensor(bad).to(mask.device) for bad in (self._bad_starts, self._bad_moves))
        constrained = {
            "start_transitions": self.start_transitions.float().masked_fill(bad_starts, _FORBIDDEN),
            "transitions": self.transitions.float().masked_fill(bad_moves, _FORBIDDEN),
        }
        # A row without words has no loss, but pytorch-crf needs every first step to be on.
        allowed = allowed | ~mask.unsqueeze(-1)
        mask = torch.cat([torch.ones_like(mask[:, :1]), mask[:, 1:]], dim=1)
        # Any one allowed path scores the same with the other tags shut off and without. So its two log-likelihoods
        # differ by just the two normalisers, which is the loss.
        emissions = emissions.float()
        both = torch.cat([emissions.masked_fill(~allowed, _FORBIDDEN), emissions])
        inputs = both, allowed.long().argmax(-1).repeat(2, 1), mask.repeat(2, 1), "none"
        with torch.autocast(emissions.device.type, enabled=False):
            among_allowed, among_all = torch.func.functional_call(self, constrained, inputs).chunk(2)
        return among_allowed - among_all

    def decoder(self) -> Decoder:
        weights = self.start_transitions, self.transitions, self.end_transitions
        start, transitions, end = (weight.detach().float().cpu().numpy() for weight in weights)
        return Decoder(self.labels, start, transitions, end)

    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> list[list[int]]:
        """The best valid path for each row."""
        decoder, rows = self.decoder(), emissions.detach().float().cpu().numpy()
        lengths = [emissions.size(1)] * len(rows) if mask is None else mask.sum(1).tolist()
        return [decoder.best_tags(row[:length]).tolist() for row, length in zip(rows, lengths, strict=True)]
