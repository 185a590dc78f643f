"""A large teacher with a vocabulary of its own, and a small student that learns its scores and vectors."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from hf_truecase.runtime.identity import MARKS_HEAD

from .model import Answer, Encoder, masked_mean
from .pieces import NO_PIECE

_TEMPERATURE = 2.0
# Beside the teacher's scores, which count as 1.
_LABEL_WEIGHT = 0.5


def _at_pieces(values: Tensor, pieces: Tensor) -> Tensor:
    return values.gather(1, pieces[..., None].expand(-1, -1, values.shape[2]))


class Teacher(Encoder):
    """Reads its own pieces, and answers at the student's."""

    def answer(self, batch: Mapping[str, Tensor]) -> Answer:
        logits, vectors = self.read(batch["teacher_ids"], batch["teacher_position_ids"], batch["teacher_passage_ids"])
        pieces, word_ends = batch["teacher_pieces"], batch["teacher_word_ends"].clamp(min=0)
        by_head = self.by_head(logits).items()
        aligned = [_at_pieces(scores, word_ends if head == MARKS_HEAD else pieces) for head, scores in by_head]
        return Answer(torch.cat(aligned, -1), _at_pieces(vectors, pieces))

    def own_labels(self, batch: Mapping[str, Tensor]) -> Tensor:
        """Without the marks within a word, where the teacher may have no piece."""
        labels = batch["labels"].clone()
        labels[..., list(self.heads).index(MARKS_HEAD)] *= batch["teacher_word_ends"] != NO_PIECE
        return labels

    def loss(self, answer: Answer, batch: Mapping[str, Tensor]) -> Tensor:
        return self.label_loss(answer.logits, self.own_labels(batch))


def _divergence(scores: Tensor, taught: Tensor) -> Tensor:
    own, wanted = ((logits.float() / _TEMPERATURE).log_softmax(-1) for logits in (scores, taught))
    return _TEMPERATURE**2 * functional.kl_div(own, wanted, reduction="none", log_target=True).sum(-1)


class Student(Encoder):
    def learn_from(self, teacher: Teacher, vector_weight: float) -> None:
        """The teacher's vectors are matched through a linear layer. It starts at zero, where it disturbs nothing."""
        object.__setattr__(self, "_teacher", teacher.requires_grad_(False).eval())  # No part of a checkpoint.
        self._vector_weight = vector_weight
        self.projection = nn.Linear(self.model.config.hidden_size, teacher.model.config.hidden_size)
        nn.init.zeros_(self.projection.weight)

    def _vector_loss(self, vectors: Tensor, taught: Tensor, is_labelled: Tensor) -> Tensor:
        """Each dimension is standardised, as a few of RoBERTa's are far larger than the rest."""
        taught, weights = taught.float(), is_labelled[..., None] / is_labelled.sum().clamp(min=1)
        centred = taught - (taught * weights).sum((0, 1))
        wanted = centred * ((centred.square() * weights).sum((0, 1)) + 1e-6).rsqrt()
        return masked_mean((self.projection(vectors) - wanted).square().mean(-1), is_labelled)

    def loss(self, answer: Answer, batch: Mapping[str, Tensor]) -> Tensor:
        teacher: Teacher = self._teacher  # type: ignore[assignment]
        with torch.no_grad(), torch.autocast(answer.logits.device.type, enabled=False):
            taught = teacher.answer(batch)
        is_labelled = teacher.own_labels(batch) > 0
        loss = _LABEL_WEIGHT * super().loss(answer, batch)
        loss = loss + self._vector_weight * self._vector_loss(answer.vectors, taught.vectors, is_labelled.any(-1))
        wanted = teacher.by_head(taught.logits)
        for column, (head, scores) in enumerate(self.by_head(answer.logits).items()):
            if self.heads[head]:
                loss = loss + self.heads[head] * masked_mean(
                    _divergence(scores, wanted[head]), is_labelled[..., column]
                )
        return loss
