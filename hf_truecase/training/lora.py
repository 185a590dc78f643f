"""Training a LoRA adapter with PEFT in place of a whole encoder, and saving it with its heads."""

import json
import os
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from transformers import TrainingArguments

from ..errors import InputError
from ..models.checkpoint_files import ADAPTER_FILE, ADAPTER_FILES, ADAPTER_HEADS_FILE, CONFIG_FILE
from ..runtime.adapters import as_adapter_config, base_name, base_revision, is_adapter
from ..runtime.checkpoints import BUNDLED, local_folder
from ..storage.reading import read_json_object
from .initialising import encoder_of

_ADAPTED_LAYERS = ["query", "key", "value", "dense"]
_ENCODERS = ("bert", "roberta", "xlm-roberta")


def cpu_has_bfloat16() -> bool:
    """Whether this processor multiplies bf16 matrices itself, which makes an adapter's run about twice as quick."""
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def _new_settings(start: str, rank: int, layers: range) -> dict[str, Any]:
    """A Hub model is pinned to the commit that is trained on, since an adapter fits no other weights."""
    base, revision = start, None
    if start not in BUNDLED:
        if os.path.exists(start):
            base = os.path.abspath(start)
        else:
            revision = local_folder(start).name
    settings = {"r": rank, "lora_alpha": rank, "target_modules": _ADAPTED_LAYERS, "layers_to_transform": list(layers)}
    return settings | {"base_model_name_or_path": base, "revision": revision}


def _inherited_settings(folder: Path, rank: int) -> dict[str, Any]:
    stored = read_json_object(folder / ADAPTER_FILE)
    if stored.get("peft_type") != "LORA":
        raise InputError(f"{folder}: only a LoRA adapter can be fine-tuned; merge it with hf-truecase export first")
    if rank not in (0, stored["r"]):
        raise InputError(f"{folder}: this adapter has the rank {stored['r']}, so leave lora_rank out")
    shape = ("r", "lora_alpha", "target_modules", "layers_to_transform", "use_rslora", "use_dora")
    settings = {name: stored[name] for name in shape if name in stored}
    return settings | {"base_model_name_or_path": base_name(folder), "revision": base_revision(folder)}


def _load_low_rank_weights(model: Any, folder: Path) -> None:
    """The heads were carried over already, as they may have gained labels."""
    from peft import load_peft_weights

    own = {name: weight for name, weight in model.named_parameters() if ".lora_" in name}
    for name, weight in load_peft_weights(str(folder), device="cpu").items():
        if ".lora_" in name:
            ending = name[name.index("encoder.layer.") :].removesuffix(".weight") + ".default.weight"
            (target,) = [own[full] for full in own if full.endswith(ending)]
            target.data.copy_(weight)


def with_adapter(model: Any, start: str, rank: int, frozen_layers: int | None, training: TrainingArguments) -> Any:
    """Return the model to train: with a new adapter of `rank`, with the adapter that `start` is, or else as it is.

    If `start` is an adapter, `model` must hold its base's weights, with nothing merged into them.
    """
    folder = local_folder(start) if start else None
    continued = folder if folder and is_adapter(folder) else None
    if not (rank or continued):
        return model
    from peft import LoraConfig, get_peft_model, inject_adapter_in_model

    encoder = encoder_of(model)
    if rank < 0 or encoder is None or encoder.config.model_type not in _ENCODERS:
        raise InputError("lora_rank must be above 0, and needs an encoder that is a BERT, a RoBERTa or an XLM-R")
    if continued:
        settings = _inherited_settings(continued, rank)
    else:
        # The lowest layers get no adapter, which spares their backward pass.
        depth = encoder.config.num_hidden_layers
        settings = _new_settings(start, rank, range(depth // 4 if frozen_layers is None else frozen_layers, depth))
    model.name_or_path = encoder.name_or_path = settings["base_model_name_or_path"]  # PEFT records this as the base.
    if model.base_model is model:  # Our tagger. PEFT sees only its encoder, and its other parts train as usual.
        inject_adapter_in_model(LoraConfig(**settings), encoder)
    else:
        model = get_peft_model(model, LoraConfig(task_type="TOKEN_CLS", **settings))
    if continued:
        _load_low_rank_weights(model, continued)
    if training.bf16:  # Otherwise each step would cast the frozen weights again.
        for layer in encoder.modules():
            if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
                layer.to(torch.bfloat16)
    return model


def has_adapter(model: Any) -> bool:
    """Whether `with_adapter` gave it one."""
    return hasattr(model, "peft_config") or hasattr(encoder_of(model), "peft_config")


def save_adapter(model: Any, folder: Path, in_fp16: bool) -> None:
    """Write a PEFT adapter, with the model's config. Our tagger's layers above its encoder get a file of their own."""
    from peft import get_peft_model_state_dict

    if hasattr(model, "peft_config"):
        adapted, whole = model, model.get_base_model()
        weights = get_peft_model_state_dict(model, save_embedding_layers=False)
    else:
        adapted, whole = model.encoder, model
        model.follow_config()
        stored = get_peft_model_state_dict(adapted, save_embedding_layers=False)
        weights = {f"base_model.model.{name}": weight for name, weight in stored.items()}
        heads = {name: weight for name, weight in model.state_dict().items() if not name.startswith("encoder.")}
        save_file({name: weight.contiguous() for name, weight in heads.items()}, folder / ADAPTER_HEADS_FILE)
    for name, weight in weights.items():
        weights[name] = (weight.half() if in_fp16 and ".lora_" in name else weight).contiguous()
    save_file(weights, folder / ADAPTER_FILES[1], {"format": "pt"})
    adapted.peft_config["default"].save_pretrained(folder)
    config = json.loads(whole.config.to_json_string()) | {"architectures": [type(whole).__name__]}
    (folder / CONFIG_FILE).write_text(json.dumps(as_adapter_config(config), indent=2, sort_keys=True) + "\n")
