"""The torch back end. Its computations are also what an export traces."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..errors import InputError
from ..models.featurisers import PAD_ID
from .loading import load_model, piece_limit
from .runtime import CHARACTERS, SPELLING, TAGS, WORDS, Runtime, piece_tokenizer

_CPU_BATCH_ROOM, _GPU_BATCH_ROOM = 2_000, 32_000
_IMPORTING_PROCESS = os.getpid()


def _characters(model: Any, input_ids: Tensor) -> Tensor:
    return model(input_ids, input_ids != PAD_ID).logits


def _words(model: Any, word_features: Tensor) -> Tensor:
    return model.encoder.classify_words(word_features)


def _spelling(model: Any, input_ids: Tensor, case_hints: Tensor) -> Tensor:
    return model.encoder.spell(input_ids, input_ids != PAD_ID, case_hints)


def _tags(model: Any, **inputs: Tensor) -> Tensor:
    return model(**inputs, **({"decode": False} if hasattr(model, "char_cnn") else {})).logits


COMPUTATIONS: dict[str, Callable[..., Tensor]] = {
    CHARACTERS: _characters,
    WORDS: _words,
    SPELLING: _spelling,
    TAGS: _tags,
}


def torch_runtime(model: Any, tokenizer: Any) -> Runtime:
    pad_id, takes_types = tokenizer.pad_token_id or 0, "token_type_ids" in tokenizer.model_input_names

    @torch.inference_mode()
    def run(computation: str, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
        if os.getpid() != _IMPORTING_PROCESS:  # A forked child would wait for ever on its parent's OpenMP threads.
            torch.set_num_threads(1)
        inputs = {name: torch.from_numpy(values).to(model.device) for name, values in arrays.items()}
        if computation == TAGS:
            inputs["input_ids"] = inputs["input_ids"].masked_fill(inputs["attention_mask"] == 0, pad_id)
            if not takes_types:
                inputs.pop("token_type_ids", None)
        return COMPUTATIONS[computation](model, **inputs).float().cpu().numpy()

    room = _CPU_BATCH_ROOM if model.device.type == "cpu" else _GPU_BATCH_ROOM
    # One batch at a time, since torch spreads each over the cores.
    runtime = Runtime(
        model.name_or_path, model.config.to_dict(), "torch", run, room, 1, getattr(tokenizer, "featuriser", None)
    )
    if model.config.model_type != "truecaser":
        if not getattr(tokenizer, "is_fast", False):
            raise InputError(f"{model.name_or_path}: its tokenizer gives no offsets; it needs a tokenizer.json")
        limit = tokenizer.model_max_length if runtime.featuriser else piece_limit(model, tokenizer)
        runtime.tokenizer = piece_tokenizer(tokenizer.backend_tokenizer.to_str(), limit)
        runtime.decoder = model.crf.decoder() if runtime.featuriser else None
        runtime.lowercases = bool(tokenizer.init_kwargs.get("lowercase"))
    return runtime


def load_torch_runtime(
    name: str | os.PathLike[str], wants_truecaser: bool, device: str, subfolder: str = ""
) -> Runtime:
    """A GPU runs in half precision. The model's class keeps its CRF in fp32."""
    try:
        is_cpu = torch.empty(0, device=device).is_cpu
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"cannot use the device {device!r}: {str(error).splitlines()[0]}") from None
    model, tokenizer = load_model(name, wants_truecaser, "float32" if is_cpu else "float16", subfolder)
    return torch_runtime(model.to(device), tokenizer)
