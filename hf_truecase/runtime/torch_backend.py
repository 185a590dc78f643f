"""The torch back end. Its computations are also what an export traces."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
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
    Inputs,
    Item,
    Window,
    length_batches,
    piece_count,
    run_batches,
)
from .checkpoints import Kind, ModelName, load_model, piece_limit
from .classifiers import CrfClassifier, StockClassifier, TokenClassifier, piece_tokenizer
from .truecasers import CASE_MODELS, CaseModel

_CPU_BATCH_ROOM, _GPU_BATCH_ROOM = 2_000, 32_000
_IMPORTING_PROCESS = os.getpid()

COMPUTATIONS: dict[str, Callable[..., Tensor]] = {
    CHARACTERS: lambda model, input_ids: model(input_ids, input_ids != PAD_ID).logits,
    WORDS: lambda model, word_features: model.encoder.classify_words(word_features),
    SPELLING: lambda model, input_ids, case_hints: model.encoder.spell(input_ids, input_ids != PAD_ID, case_hints),
    TAGS: lambda model, **inputs: model(**inputs, **({"decode": False} if hasattr(model, "char_cnn") else {})).logits,
}


class TorchBackend:
    name = "torch"

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model, self._pad_id = model, tokenizer.pad_token_id or 0
        self._takes_types = "token_type_ids" in tokenizer.model_input_names
        self.batch_room = _CPU_BATCH_ROOM if model.device.type == "cpu" else _GPU_BATCH_ROOM

    @torch.inference_mode()
    def run(self, computation: str, inputs: Inputs) -> np.ndarray:
        if os.getpid() != _IMPORTING_PROCESS:  # A forked child would wait for ever on its parent's OpenMP threads.
            torch.set_num_threads(1)
        tensors = {name: torch.from_numpy(values).to(self.model.device) for name, values in inputs.items()}
        if computation == TAGS:
            tensors["input_ids"] = tensors["input_ids"].masked_fill(tensors["attention_mask"] == 0, self._pad_id)
            if not self._takes_types:
                tensors.pop("token_type_ids", None)
        return COMPUTATIONS[computation](self.model, **tensors).float().cpu().numpy()

    def threads(self, asked: int | None) -> int:
        return 1  # Torch spreads each batch over the cores.

    def classify(self, windows: Iterable[Window[Item]], threads: int | None) -> Classified[Item]:
        batches = length_batches(windows, piece_count, self.batch_room)
        return run_batches(lambda batch: list(self.run(TAGS, pad_features([row for row, _ in batch]))), batches, 1)


def torch_truecaser(model: Any, tokenizer: Any) -> CaseModel:
    return CASE_MODELS[model.config.encoder_type](TorchBackend(model, tokenizer), tokenizer.featuriser)


def torch_classifier(model: Any, tokenizer: Any) -> TokenClassifier:
    if not getattr(tokenizer, "is_fast", False):
        raise InputError(f"{model.name_or_path}: its tokenizer gives no offsets; it needs a tokenizer.json")
    if is_ours := hasattr(tokenizer, "featuriser"):
        model.follow_config()
    limit = tokenizer.model_max_length if is_ours else piece_limit(model, tokenizer)
    pieces, config = piece_tokenizer(tokenizer.backend_tokenizer.to_str(), limit), model.config.to_dict()
    lowercases = bool(tokenizer.init_kwargs.get("lowercase"))
    parts = model.name_or_path, config, TorchBackend(model, tokenizer), pieces, lowercases
    return CrfClassifier(*parts, tokenizer.featuriser, model.crf.decoder()) if is_ours else StockClassifier(*parts)


def open_with_torch(name: ModelName, kind: Kind, device: str, subfolder: str = "") -> CaseModel | TokenClassifier:
    """A GPU runs in half precision. The model's class keeps its CRF in fp32."""
    try:
        is_cpu = torch.empty(0, device=device).is_cpu
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"cannot use the device {device!r}: {str(error).splitlines()[0]}") from None
    model, tokenizer = load_model(name, kind, "float32" if is_cpu else "float16", subfolder)
    return (torch_truecaser if kind == Kind.TRUECASER else torch_classifier)(model.to(device), tokenizer)
