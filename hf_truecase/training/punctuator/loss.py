"""The loss and the dev scores of a token classifier whose outputs are those of several heads, side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import EvalPrediction

from ...models.layers import IGNORED
from ...runtime.identity import CASE_HEAD, MARKS_HEAD, OPENER_HEAD
from .heads import CLASSES

_WEIGHTS = {MARKS_HEAD: 4.0, CASE_HEAD: 2.0, OPENER_HEAD: 2.0}


@dataclass
class HeadsLoss:
    """The `compute_loss_func` of a stock `Trainer`, for the named heads."""

    heads: Sequence[str]

    def _by_head(self, logits: Tensor, labels: Tensor) -> Iterator[tuple[str, Tensor, Tensor]]:
        """Give each head with the logits of its labelled tokens, and which classes their labels allow."""
        sizes = [len(CLASSES[head]) for head in self.heads]
        for head, own_logits, own_labels in zip(self.heads, logits.split(sizes, -1), labels.unbind(-1), strict=True):
            is_labelled = own_labels != IGNORED
            bits = torch.arange(len(CLASSES[head]), device=labels.device)
            yield head, own_logits[is_labelled].float(), (own_labels[is_labelled, None] >> bits) & 1 > 0

    def __call__(self, outputs: Any, labels: Tensor, num_items_in_batch: Tensor | int | None = None) -> Tensor:
        """Return the negative log probability of the allowed classes, for each label of the accumulated batch."""
        total = outputs["logits"].new_zeros((), dtype=torch.float32)
        for head, logits, allowed in self._by_head(outputs["logits"], labels):
            log_allowed = logits.log_softmax(-1).masked_fill(~allowed, -torch.inf).logsumexp(-1)
            total = total - _WEIGHTS[head] * log_allowed.sum()
        count = (labels != IGNORED).sum() if num_items_in_batch is None else num_items_in_batch
        return total / torch.as_tensor(count).clamp(min=1)

    def scores(self, outputs: EvalPrediction) -> dict[str, float]:
        """Score each head, with its first class as the negative. The plain names are those of the punctuation."""
        scores = {}
        logits, labels = torch.as_tensor(outputs.predictions), torch.as_tensor(outputs.label_ids)
        for head, own_logits, allowed in self._by_head(logits, labels):
            best = own_logits.argmax(-1)
            is_right, is_positive = allowed[torch.arange(len(best)), best], ~allowed[:, 0]
            found = int((is_right & is_positive).sum())
            given, wanted = int(((best > 0) & (is_positive | ~is_right)).sum()), int(is_positive.sum())
            prefix = "" if head == MARKS_HEAD else f"{head}_"
            scores[f"{prefix}precision"] = found / max(given, 1)
            scores[f"{prefix}recall"] = found / max(wanted, 1)
            scores[f"{prefix}f1"] = 2 * found / max(given + wanted, 1)
        return scores
