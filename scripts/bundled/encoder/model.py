"""The encoder while it trains, and the stock token classifier that it then becomes."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForTokenClassification

from hf_truecase.training.initialising import label_maps, set_dropout

from .heads import CLASSES

_IMPOSSIBLE = -1e4


def allowed_classes(labels: Tensor, classes: int) -> Tensor:
    """Each label's bits, as a last axis of booleans."""
    return (labels[..., None] >> torch.arange(classes, device=labels.device)) & 1 > 0


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean negative log of the chance that the answer is an allowed class, over the pieces that have a label."""
    is_labelled = labels > 0
    log_chances = logits[is_labelled].float().log_softmax(-1)
    allowed = allowed_classes(labels[is_labelled], logits.shape[-1])
    return -log_chances.masked_fill(~allowed, _IMPOSSIBLE).logsumexp(-1).sum() / is_labelled.sum().clamp(min=1)


class Encoder(nn.Module):
    """An encoder with a linear layer for all heads. Each piece's vector gains a learned mix of its fixed features.

    Args:
        heads: Each head's weight in the loss.
        features: A row for each piece.
    """

    features: Tensor

    def __init__(self, start: str, heads: Mapping[str, float], features: Tensor, dropout: float) -> None:
        super().__init__()
        self.heads = dict(heads)
        labels = [label for head in heads for label in CLASSES[head]]
        config = set_dropout(AutoConfig.from_pretrained(start, **label_maps(labels)), dropout)
        self.model = AutoModelForTokenClassification.from_pretrained(
            start, config=config, dtype=torch.float32, ignore_mismatched_sizes=True
        )
        self.register_buffer("features", features, persistent=False)
        self.mix = nn.Linear(features.shape[1], self.model.config.hidden_size, bias=False)
        nn.init.zeros_(self.mix.weight)

    def by_head(self, logits: Tensor) -> dict[str, Tensor]:
        return dict(zip(self.heads, logits.split([len(CLASSES[head]) for head in self.heads], -1), strict=True))

    def _attention_mask(self, passage_ids: Tensor, dtype: torch.dtype) -> Tensor | dict[str, Tensor]:
        """No piece sees another passage. ModernBERT takes a mask for each kind of layer."""
        apart = passage_ids[:, None, :, None] != passage_ids[:, None, None, :]
        if self.model.config.model_type != "modernbert":
            return apart.to(dtype) * _IMPOSSIBLE
        places = torch.arange(passage_ids.shape[1], device=passage_ids.device)
        far = (places[:, None] - places).abs() > self.model.config.sliding_window
        return {
            "full_attention": apart.to(dtype) * _IMPOSSIBLE,
            "sliding_attention": (apart | far).to(dtype) * _IMPOSSIBLE,
        }

    def forward(
        self, input_ids: Tensor, position_ids: Tensor, passage_ids: Tensor, labels: Tensor
    ) -> dict[str, Tensor]:
        vectors = self.model.get_input_embeddings()(input_ids) + self.mix(self.features[input_ids])
        mask = self._attention_mask(passage_ids, vectors.dtype)
        logits = self.model(inputs_embeds=vectors, position_ids=position_ids, attention_mask=mask).logits
        loss = logits.new_zeros((), dtype=torch.float32)
        for column, (head, scores) in enumerate(self.by_head(logits).items()):
            loss = loss + self.heads[head] * label_loss(scores, labels[..., column])
        return {"loss": loss, "logits": logits}

    @torch.no_grad()
    def as_stock_model(self) -> Any:
        """The features go into the pieces' own vectors, which changes no answer."""
        self.model.get_input_embeddings().weight += self.mix(self.features)
        nn.init.zeros_(self.mix.weight)
        return self.model
