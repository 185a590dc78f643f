"""The tagger: word vectors and a character CNN that reads case vectors, then a BiLSTM and a CRF."""

import copy
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel, initialization
from transformers.utils import ModelOutput

from .checkpoint_files import ADAPTER_LABELS
from .configuration_bert_with_truecaser import WITH_CASE_LOSS, BertWithTruecaserConfig
from .crf import ConstrainedCRF
from .decoding import forbidden_moves
from .featurisers import PAD_ID
from .layers import IGNORED, BiLSTM, Dropout, gather_rows, initialise
from .modeling_base import ShareableModel, stored_config
from .modeling_truecaser import TruecaserForCharClassification
from .tag_labels import LABEL_OPTIONS, asked_labels, label_sources, with_prefix, word_labels
from .tokenization_bert_with_truecaser import BertWithTruecaserTokenizer

_CHAR_WINDOW = 3
_ABOVE_CHANCE = 1.001
_LATER_PIECE = 1 - 1e-5
_USAGE = """\
from transformers import pipeline

tagger = pipeline("ner", name, aggregation_strategy="simple", trust_remote_code=True)
print([(found["word"], found["entity_group"]) for found in tagger("omar flew to new york.")])
"""


@dataclass
class TaggerOutput(ModelOutput):
    """What the tagger returns.

    Attributes:
        loss: The tag loss for each labelled word, plus the truecaser's weighted loss where it trains.
        logits: [batch, pieces, tags]. In eval mode their argmax is the CRF's best path, for `pipeline("ner")`.
            In training without `labels` they are log marginals, so that a loss on them trains the CRF too.
        emissions: [batch, words, tags]. The CRF's input.
        marginals: [batch, words, tags]. Each tag's probability under the CRF. Eval mode only.
        tags: [batch, words]. The best path, padded with -100. Eval mode only.
        case_vectors: [batch, characters, 2]. The probabilities of L and U that the character CNN read.
        hidden_states, attentions: The encoder's, where they are asked for.
        last_hidden_state: [batch, pieces, size]. The encoder's last layer or, without an encoder, each word's vector.
            In eval mode without `labels` it is the first item, which is what `pipeline("feature-extraction")` takes.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    emissions: Tensor | None = None
    marginals: Tensor | None = None
    tags: Tensor | None = None
    case_vectors: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None
    last_hidden_state: Tensor | None = None


class CharCNN(nn.Module):
    """A vector for each word, from its characters and their case vectors."""

    def __init__(self, config: BertWithTruecaserConfig) -> None:
        super().__init__()
        self.characters = nn.Embedding(config.char_vocab_size, config.char_embedding_size)
        channels = config.char_embedding_size + (0 if config.case_vectors == "none" else 2)
        self.convolution = nn.Conv1d(channels, config.char_filters, _CHAR_WINDOW, padding="same")

    def forward(self, char_ids: Tensor, case_vectors: Tensor | None, starts: Tensor, lengths: Tensor) -> Tensor:
        inputs = self.characters(char_ids)
        if case_vectors is not None:
            inputs = torch.cat([inputs, case_vectors.to(inputs.dtype)], dim=-1)
        inputs = inputs * (char_ids != PAD_ID).unsqueeze(-1)
        features = self.convolution(inputs.transpose(1, 2)).relu().transpose(1, 2)
        # Short words repeat their last character, which leaves the maximum as it is.
        steps = torch.arange(lengths.max().clamp(min=1), device=lengths.device)  # type: ignore[call-overload]
        positions = starts.unsqueeze(-1) + torch.minimum(steps, (lengths.unsqueeze(-1) - 1).clamp(min=0))
        return gather_rows(features, positions.flatten(1)).view(*positions.shape, -1).amax(2)


class BertWithTruecaserForTokenClassification(ShareableModel):
    """The tagger of Mayhew et al. (2020), which reads a truecaser's predictions along with the words.

    Args:
        config: Its settings and labels.
        encoder: A pretrained encoder to start from. By default it is built from the config.
        truecaser: A pretrained truecaser to start from. By default it is built from the config.

    Example:
        `AutoModelForTokenClassification.from_pretrained(hf_truecase.pretrained("ner-en"))` loads one.
    """

    config: BertWithTruecaserConfig
    config_class = BertWithTruecaserConfig
    own_tokenizer_class = BertWithTruecaserTokenizer
    usage = _USAGE
    base_model_prefix = "tagger"
    accepts_loss_kwargs = True
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = ["crf"]  # noqa: RUF012

    def __init__(
        self,
        config: BertWithTruecaserConfig,
        encoder: PreTrainedModel | None = None,
        truecaser: TruecaserForCharClassification | None = None,
    ) -> None:
        super().__init__(config)
        if encoder is None and config.encoder_config is not None:
            encoder = AutoModel.from_config(config.encoder_config)
        if truecaser is None and config.truecaser_config is not None:
            truecaser = TruecaserForCharClassification(config.truecaser_config)
        if encoder is not None and hasattr(encoder, "pooler"):
            encoder.pooler = None  # type: ignore[assignment]  # Unused weights stop distributed training.
        self.encoder = encoder
        self.truecaser = truecaser
        self.static_vectors = (
            nn.Embedding(config.static_vocab_size, config.static_vector_size) if config.static_vocab_size else None
        )
        self.char_cnn = CharCNN(config)
        self.dropout = Dropout(config.dropout)
        word_size = config.char_filters + config.static_vector_size + (encoder.config.hidden_size if encoder else 0)
        self.lstm = None
        if config.lstm_hidden_size:
            self.lstm = BiLSTM(word_size, config.lstm_hidden_size, config.lstm_layers, config.dropout)
        self.classifier = nn.Linear(2 * config.lstm_hidden_size or word_size, len(config.labels))
        self.crf = ConstrainedCRF(config.labels)
        self.gradient_checkpointing = False  # Only the encoder's layers are large enough to gain by it.
        self._has_trained = False
        self.post_init()
        self.train()

    @classmethod
    def _load(cls, source: Path | None, *args: Any, **kwargs: Any) -> Any:
        """With other labels than the checkpoint's, the head is loaded as it was stored, and then carried over."""
        stored = BertWithTruecaserConfig(id2label=stored_config(source).get("id2label")).labels
        if not stored_config(source) or (wanted := asked_labels(kwargs, stored)) == stored:
            return super()._load(source, *args, **kwargs)
        if (kwargs.get("adapter_kwargs") or {}).get("_adapter_model_path"):  # The adapter brings its own head.
            return super()._load(source, *args, **kwargs | {"ignore_mismatched_sizes": True})
        kwargs = {name: value for name, value in kwargs.items() if name not in LABEL_OPTIONS}
        if hasattr(kwargs.get("config"), "set_labels"):
            kwargs["config"] = copy.deepcopy(kwargs["config"])
            kwargs["config"].set_labels(stored)
        loaded = super()._load(source, *args, **kwargs)
        (loaded[0] if isinstance(loaded, tuple) else loaded).relabel(wanted)
        return loaded

    @torch.inference_mode(False)
    def relabel(self, labels: Sequence[str]) -> None:
        """Give the head other tags. Those that it shares with them keep their weights, in any order."""
        shares = torch.from_numpy(label_sources(self.crf.labels, labels)).to(self.crf.transitions.device)
        for weight in (*self.classifier.parameters(), *self.crf.parameters()):
            carried = shares @ weight.detach().float()
            weight.data = (carried @ shares.T if weight is self.crf.transitions else carried).to(weight.dtype)
        self.classifier.out_features = len(labels)
        self.crf.set_labels(labels)
        self.config.set_labels(labels)

    def follow_config(self) -> None:
        """Take up an `id2label` that was set after loading. After training, it can only name the ids that were used."""
        labels = self.config.labels
        if labels == self.crf.labels:
            return
        if not self._has_trained:
            return self.relabel(labels)
        if not np.array_equal(forbidden_moves(labels)[1], forbidden_moves(self.crf.labels)[1]):
            raise ValueError(
                f"the CRF was trained with the tags {' '.join(self.crf.labels)}, and this id2label would let other "
                "tags follow each other; set it back, or give it to from_pretrained before training"
            )
        self.crf.set_labels(labels)
        self.config.set_labels(labels)

    def save_pretrained(
        self, save_directory: str | os.PathLike[str], *args: Any, push_to_hub: bool = False, **kwargs: Any
    ) -> None:
        self.follow_config()
        super().save_pretrained(save_directory, *args, push_to_hub=push_to_hub, **kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        """PEFT trains and saves a layer called `classifier`. Its configs pass here in time to add the CRF and tags."""
        for adapter in value.values() if name == "peft_config" else ():
            if adapter.task_type == "TOKEN_CLS" and not adapter.inference_mode and hasattr(adapter, "modules_to_save"):
                adapter.modules_to_save = list(dict.fromkeys([*(adapter.modules_to_save or ()), "crf"]))
                adapter.auto_mapping = (adapter.auto_mapping or {}) | {ADAPTER_LABELS: self.config.labels}
        super().__setattr__(name, value)

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, ConstrainedCRF):
            for parameter in module.parameters():
                initialization.zeros_(parameter)
        else:
            initialise(module)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings() if self.encoder else self.char_cnn.characters

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> Any:
        if self.encoder is None:
            raise ValueError("this tagger has no encoder, and so no token embeddings to resize")
        embeddings = self.encoder.resize_token_embeddings(*args, **kwargs)
        self.config.encoder_config.vocab_size = embeddings.num_embeddings
        return embeddings

    def train(self, mode: bool = True) -> Self:
        """Frozen parts never get dropout. They are frozen here, since loading undoes what `__init__` did."""
        super().train(mode)
        for part, is_frozen in (
            (self.encoder, self.config.freeze_encoder),
            (self.static_vectors, self.config.freeze_static_vectors),
            (self.truecaser, self.config.case_vectors == "fixed"),
        ):
            if part is not None and is_frozen:
                part.eval().requires_grad_(False)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Without gradients it infers, since a `Trainer` leaves it in training mode and a pipeline keeps that."""
        if not self.training or torch.is_grad_enabled() or kwargs.get("labels") is not None:
            return super().__call__(*args, **kwargs)
        try:
            return self.eval()(*args, **kwargs)
        finally:
            self.train()

    def forward(
        self,
        input_ids: Tensor,
        word_index: Tensor,
        word_pieces: Tensor,
        word_starts: Tensor,
        word_lengths: Tensor,
        char_ids: Tensor,
        attention_mask: Tensor | None = None,
        static_ids: Tensor | None = None,
        true_case: Tensor | None = None,
        truecaser_input_ids: Tensor | None = None,
        truecaser_word_index: Tensor | None = None,
        truecaser_case_hints: Tensor | None = None,
        truecaser_word_features: Tensor | None = None,
        labels: Tensor | None = None,
        open_tags: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        decode: bool = True,
        word_joins: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> TaggerOutput:
        """Takes what the tokenizer returns.

        Args:
            labels: [batch, pieces]. A word's tag stands on its first piece; -100 there leaves the tag open.
                IOB1 is read as IOB2.
            open_tags: [batch, tags]. Tags that a row's `O` words may have too, as its corpus does not mark them.
            decode: False skips the CRF in eval mode, for callers that decode `emissions` themselves.
            word_joins: [batch, words]. A word that touches the one before it, and has -100, continues that word's tag.
        """
        self.follow_config()
        self._has_trained |= self.training and torch.is_grad_enabled()
        case_logits = case_vectors = None
        if self.truecaser is not None:
            word_inputs = truecaser_word_index, truecaser_case_hints, truecaser_word_features
            case_logits = self.truecaser(truecaser_input_ids, char_ids != PAD_ID, *word_inputs).logits
            case_vectors = case_logits.detach().softmax(-1)
        elif self.config.case_vectors == "gold":
            if true_case is None:
                raise ValueError("gold case vectors need the tokenizer's true_case field")
            case_vectors = nn.functional.one_hot(true_case, 3)[..., 1:].float()

        parts = [self.char_cnn(char_ids, case_vectors, word_starts, word_lengths)]
        encoded: Any = {}
        if self.encoder is not None:
            asked = {"output_hidden_states": output_hidden_states, "output_attentions": output_attentions}
            asked = {name: getattr(self.config, name) if flag is None else flag for name, flag in asked.items()}
            encoded = self.encoder(input_ids=input_ids, attention_mask=attention_mask, **asked)
            parts.append(gather_rows(encoded.last_hidden_state, word_pieces))
        if self.static_vectors is not None:
            parts.append(self.static_vectors(static_ids))
        is_word = word_lengths > 0
        words = self.dropout(torch.cat(parts, dim=-1))
        emissions = self.classifier(words if self.lstm is None else self.lstm(words, is_word)).float()

        loss = None
        if labels is not None:
            labelled = (labels != IGNORED).sum()
            by_word = word_labels(labels.gather(1, word_pieces), word_joins, self.config.labels)
            loss = self.crf.loss(emissions, self._allowed_tags(by_word, open_tags), is_word).sum()
            if self.config.case_vectors in WITH_CASE_LOSS and case_logits is not None and true_case is not None:
                # Scaled to this batch's words, so that accumulated batches add up as the tag loss does.
                loss = loss + self.config.truecaser_loss_weight * labelled * self._case_loss(case_logits, true_case)
            loss = loss / torch.as_tensor(labelled if num_items_in_batch is None else num_items_in_batch).clamp(min=1)

        if self.training or not decode:
            tags = marginals = None
            scores = self.crf.log_marginals(emissions, is_word) if self.training and labels is None else emissions
            logits = gather_rows(scores, (word_index - 1).clamp(min=0))
        else:
            tags, marginals = self._decode(emissions, is_word)
            logits = self._pipeline_logits(tags, marginals, word_index)
        layers = encoded.get("hidden_states"), encoded.get("attentions")
        states = encoded.last_hidden_state if encoded else gather_rows(words, (word_index - 1).clamp(min=0))
        output = TaggerOutput(loss, logits, emissions, marginals, tags, case_vectors, *layers, states)
        if loss is None and not self.training:
            output.move_to_end("last_hidden_state", last=False)
        return output

    def _allowed_tags(self, by_word: Tensor, open_tags: Tensor | None) -> Tensor:
        by_word = by_word.unsqueeze(-1)
        every_tag = torch.arange(len(self.config.labels), device=by_word.device)
        allowed = (by_word == every_tag) | (by_word == IGNORED)
        if open_tags is not None:
            allowed |= (by_word == self.config.labels.index("O")) & open_tags.bool().unsqueeze(1)
        return allowed

    @staticmethod
    def _case_loss(case_logits: Tensor, true_case: Tensor) -> Tensor:
        targets = true_case.flatten() - 1
        total = nn.functional.cross_entropy(
            case_logits.float().flatten(0, 1), targets, ignore_index=-1, reduction="sum"
        )
        return total / (targets >= 0).sum().clamp(min=1)

    def _decode(self, emissions: Tensor, is_word: Tensor) -> tuple[Tensor, Tensor]:
        tags, marginals = torch.full(is_word.shape, IGNORED), torch.zeros(emissions.shape)
        for row, (path, probabilities) in enumerate(self.crf.decode_with_marginals(emissions, is_word)):
            tags[row, : len(path)], marginals[row, : len(path)] = (
                torch.from_numpy(path),
                torch.from_numpy(probabilities),
            )
        return tags.to(emissions.device), marginals.to(emissions.device)

    def _pipeline_logits(self, tags: Tensor, marginals: Tensor, word_index: Tensor) -> Tensor:
        """Log probabilities from which the stock pipeline, which knows no CRF, reads the best path.

        The best tag gets its marginal, kept above chance so that it stays the argmax. A word's later pieces continue
        its entity, at a slightly lower score so that the `max` strategy picks the first piece.
        """
        labels = self.config.labels
        continued = tags.new_tensor(with_prefix(labels, "I-"))
        tags = tags.clamp(min=0)
        probabilities = marginals.gather(2, tags.unsqueeze(-1)).squeeze(-1).clamp(_ABOVE_CHANCE / len(labels), 1 - 1e-6)
        words = (word_index - 1).clamp(min=0)
        tags, probabilities = tags.gather(1, words), probabilities.gather(1, words)
        is_later = word_index == nn.functional.pad(word_index, (1, 0))[:, :-1]
        tags = torch.where(is_later, continued[tags], tags)
        probabilities = torch.where(is_later, probabilities * _LATER_PIECE, probabilities).unsqueeze(-1)
        others = (1 - probabilities) / max(len(labels) - 1, 1)
        return torch.where(nn.functional.one_hot(tags, len(labels)).bool(), probabilities, others).log()


BertWithTruecaserForTokenClassification.register_for_auto_class("AutoModel")
