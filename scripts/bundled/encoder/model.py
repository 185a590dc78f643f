"""The encoder while it trains, and the stock token classifier that it then becomes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForTokenClassification
from transformers.pytorch_utils import prune_linear_layer

from hf_truecase.runtime.identity import MARKS_HEAD, labels_of
from hf_truecase.text.marks import MARK_LABELS
from hf_truecase.training.initialising import label_maps, set_dropout

from .heads import CLASSES, output_labels

_IMPOSSIBLE = -1e4


class Answer(NamedTuple):
    """For each piece: the scores of all heads, and the vector that they were read from."""

    logits: Tensor
    vectors: Tensor


def allowed_classes(labels: Tensor, classes: int) -> Tensor:
    """Each label's bits, as a last axis of booleans."""
    return (labels[..., None] >> torch.arange(classes, device=labels.device)) & 1 > 0


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """Without indexing, which would make a GPU wait."""
    return values.masked_fill(~mask, 0).sum() / mask.sum().clamp(min=1)


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean negative log of the chance that the answer is an allowed class, over the pieces that have a label."""
    allowed = allowed_classes(labels, logits.shape[-1])
    return masked_mean(-logits.float().log_softmax(-1).masked_fill(~allowed, _IMPOSSIBLE).logsumexp(-1), labels > 0)


def additive_mask(is_hidden: Tensor, dtype: torch.dtype) -> Tensor:
    """As Transformers takes an attention mask with four axes."""
    return is_hidden.to(dtype) * _IMPOSSIBLE


def compile_layers(model: Any, **options: Any) -> None:
    """A BERT's layers are alike, so one is compiled for all, which is quicker than compiling the whole model."""
    for layer in model.base_model.encoder.layer:
        layer.compile(**options)


@torch.no_grad()
def narrow_layers(model: Any, size: int) -> None:
    """Keep `size` of each BERT layer's feed-forward units: those with the largest weights in and out."""
    for layer in model.base_model.encoder.layer:
        up, down = layer.intermediate.dense, layer.output.dense
        kept = (up.weight.norm(dim=1) * down.weight.norm(dim=0)).topk(size).indices
        layer.intermediate.dense = prune_linear_layer(up, kept, dim=0)
        layer.output.dense = prune_linear_layer(down, kept, dim=1)
    model.config.intermediate_size = size


@torch.no_grad()
def _inherit_heads(model: Any, start: str) -> None:
    """Each head that `start` has keeps its weights. A punctuator's labels do not name their head."""
    labels = labels_of(AutoConfig.from_pretrained(start).to_dict())
    if tuple(labels) == MARK_LABELS:
        labels = output_labels([MARKS_HEAD])
    known = {label: index for index, label in enumerate(labels)}
    shared = [label for label in model.config.label2id if label in known]
    if not shared:
        return
    trained = AutoModelForTokenClassification.from_pretrained(start, dtype=torch.float32).classifier
    for weight, old in zip(model.classifier.parameters(), trained.parameters(), strict=True):
        weight[[model.config.label2id[label] for label in shared]] = old[[known[label] for label in shared]]


class Encoder(nn.Module):
    """An encoder with a linear layer for all heads. Each piece's vector may gain a learned mix of its fixed features.

    Args:
        heads: Each head's weight in the loss.
        features: A row for each piece.
    """

    accepts_loss_kwargs = False
    features: Tensor | None

    def __init__(self, start: str, heads: Mapping[str, float], dropout: float, features: Tensor | None = None) -> None:
        super().__init__()
        self.heads = dict(heads)
        config = set_dropout(AutoConfig.from_pretrained(start, **label_maps(output_labels(heads))), dropout)
        self.model = AutoModelForTokenClassification.from_pretrained(
            start, config=config, dtype=torch.float32, ignore_mismatched_sizes=True
        )
        _inherit_heads(self.model, start)
        self.register_buffer("features", features, persistent=False)
        if features is not None:
            self.mix = nn.Linear(features.shape[1], config.hidden_size, bias=False)
            nn.init.zeros_(self.mix.weight)

    def by_head(self, logits: Tensor) -> dict[str, Tensor]:
        return dict(zip(self.heads, logits.split([len(CLASSES[head]) for head in self.heads], -1), strict=True))

    def _attention_mask(self, passage_ids: Tensor, dtype: torch.dtype) -> Tensor | dict[str, Tensor]:
        """No piece sees another passage. ModernBERT takes a mask for each kind of layer."""
        apart = passage_ids[:, None, :, None] != passage_ids[:, None, None, :]
        if self.model.config.model_type != "modernbert":
            return additive_mask(apart, dtype)
        places = torch.arange(passage_ids.shape[1], device=passage_ids.device)
        far = (places[:, None] - places).abs() > self.model.config.sliding_window
        return {"full_attention": additive_mask(apart, dtype), "sliding_attention": additive_mask(apart | far, dtype)}

    def read(self, input_ids: Tensor, position_ids: Tensor, passage_ids: Tensor) -> Answer:
        vectors = self.model.get_input_embeddings()(input_ids)
        if self.features is not None:
            vectors = vectors + self.mix(self.features[input_ids])
        if self.model.config.model_type == "roberta":  # Its first positions are kept for padding.
            position_ids = position_ids + self.model.config.pad_token_id + 1
        device = vectors.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else vectors.dtype
        mask = self._attention_mask(passage_ids, dtype)
        vectors = self.model.base_model(inputs_embeds=vectors, position_ids=position_ids, attention_mask=mask)[0]
        if self.model.config.model_type == "modernbert":
            vectors = self.model.head(vectors)
        return Answer(self.model.classifier(vectors), vectors)

    def answer(self, batch: Mapping[str, Tensor]) -> Answer:
        return self.read(batch["input_ids"], batch["position_ids"], batch["passage_ids"])

    def label_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        loss = logits.new_zeros((), dtype=torch.float32)
        for column, (head, scores) in enumerate(self.by_head(logits).items()):
            if self.heads[head]:
                loss = loss + self.heads[head] * label_loss(scores, labels[..., column])
        return loss

    def loss(self, answer: Answer, batch: Mapping[str, Tensor]) -> Tensor:
        return self.label_loss(answer.logits, batch["labels"])

    def forward(self, labels: Tensor, **inputs: Tensor) -> dict[str, Tensor]:
        """Takes a batch of `Rows`. Scoring dev rows is not worth compiling for."""
        batch = {"labels": labels, **inputs}
        with torch.compiler.set_stance("default" if self.training else "force_eager"):
            answer = self.answer(batch)
            return {"loss": self.loss(answer, batch), "logits": answer.logits}

    @torch.no_grad()
    def as_stock_model(self) -> Any:
        """The features go into the pieces' own vectors, which changes no answer."""
        if self.features is not None:
            self.model.get_input_embeddings().weight += self.mix(self.features)
            nn.init.zeros_(self.mix.weight)
        return self.model
