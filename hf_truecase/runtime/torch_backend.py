"""The torch back end. Its computations are also what an export traces."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ..errors import InputError
from ..models.featurisers import PAD_ID, pad_features
from .backend import (
    CHARACTERS,
    SPELLING,
    TAGS,
    WORDS,
    Classified,
    Heads,
    Inputs,
    Item,
    Outputs,
    Window,
    length_batches,
    piece_count,
    run_batches,
    split_heads,
    split_rows,
)
from .checkpoints import ModelName
from .classifiers import CrfClassifier, StockClassifier, TokenClassifier, piece_tokenizer
from .identity import Kind, identity_of
from .torch_models import load_model, piece_limit
from .truecasers import CaseModel, case_model

_CPU_BATCH_ROOM, _GPU_BATCH_ROOM = 2_000, 32_000
_IMPORTING_PROCESS = os.getpid()


def _piece_scores(model: Any, **inputs: Tensor) -> Tensor:
    if hasattr(model, "char_cnn"):  # Our tagger, whose CRF is left to the task.
        return model(**inputs, decode=False).logits
    return model(**inputs).logits


COMPUTATIONS: dict[str, Callable[..., Tensor]] = {
    CHARACTERS: lambda model, input_ids: model(input_ids, input_ids != PAD_ID).logits,
    WORDS: lambda model, word_features: model.encoder.classify_words(word_features),
    SPELLING: lambda model, input_ids, case_hints: model.encoder.spell(input_ids, input_ids != PAD_ID, case_hints),
    TAGS: _piece_scores,
}


class TorchBackend:
    """Runs a Transformers model, on its own device."""

    name = "torch"

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model, self._pad_id = model, tokenizer.pad_token_id or 0
        self.heads: Heads = identity_of(model.config.to_dict(), model.name_or_path).heads
        self._takes_types = "token_type_ids" in tokenizer.model_input_names
        self.batch_room = _CPU_BATCH_ROOM if model.device.type == "cpu" else _GPU_BATCH_ROOM

    @torch.inference_mode()
    def run(self, computation: str, inputs: Inputs) -> Outputs:
        if os.getpid() != _IMPORTING_PROCESS:  # A forked child would wait for ever on its parent's OpenMP threads.
            torch.set_num_threads(1)
        tensors = {name: torch.from_numpy(values).to(self.model.device) for name, values in inputs.items()}
        if computation == TAGS:
            tensors["input_ids"] = tensors["input_ids"].masked_fill(tensors["attention_mask"] == 0, self._pad_id)
            if not self._takes_types:
                tensors.pop("token_type_ids", None)
        scores = COMPUTATIONS[computation](self.model, **tensors)
        return split_heads(scores.float().cpu().numpy(), self.heads)

    def threads(self, asked: int | None) -> int:
        return 1  # Torch spreads each batch over the cores.

    def classify(self, windows: Iterable[Window[Item]], threads: int | None) -> Classified[Item]:
        batches = length_batches(windows, piece_count, self.batch_room)
        return run_batches(
            lambda batch: split_rows(self.run(TAGS, pad_features([row for row, _ in batch]))), batches, 1
        )


def torch_truecaser(model: Any, tokenizer: Any) -> CaseModel:
    """A loaded truecaser, as the task sees it."""
    return case_model(model.name_or_path, model.config.to_dict(), TorchBackend(model, tokenizer), tokenizer.featuriser)


def torch_classifier(model: Any, tokenizer: Any) -> TokenClassifier:
    """A loaded tagger or punctuator, as the tasks see it."""
    if not getattr(tokenizer, "is_fast", False):
        raise InputError(f"{model.name_or_path}: its tokenizer gives no offsets; it needs a tokenizer.json")
    is_ours = hasattr(tokenizer, "featuriser")
    if is_ours:
        model.follow_config()
        limit = tokenizer.model_max_length
    else:
        limit = piece_limit(model, tokenizer)
    pieces, config = piece_tokenizer(tokenizer.backend_tokenizer.to_str(), limit), model.config.to_dict()
    lowercases = bool(tokenizer.init_kwargs.get("lowercase"))
    parts = model.name_or_path, config, TorchBackend(model, tokenizer), pieces, lowercases
    if is_ours:
        return CrfClassifier(*parts, tokenizer.featuriser, model.crf.decoder())
    return StockClassifier(*parts)


def open_with_torch(name: ModelName, kind: Kind, device: str, subfolder: str = "") -> CaseModel | TokenClassifier:
    """A GPU runs in half precision. The model's class keeps its CRF in fp32."""
    try:
        is_cpu = torch.empty(0, device=device).is_cpu
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"cannot use the device {device!r}: {str(error).splitlines()[0]}") from None
    model, tokenizer = load_model(name, kind, "float32" if is_cpu else "float16", subfolder)
    if kind == Kind.TRUECASER:
        return torch_truecaser(model.to(device), tokenizer)
    return torch_classifier(model.to(device), tokenizer)
