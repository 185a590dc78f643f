"""What a PEFT adapter's folder says of the model that it belongs to."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..models.checkpoint_files import ADAPTER_FILE, ADAPTER_LABELS, CONFIG_FILE
from ..storage.reading import read_json_object
from .bases import fetch_base
from .checkpoints import BUNDLED, ModelName, locate

# Transformers takes a folder that has a config for a whole model, and looks for its weights there. So an adapter that
# we train has a model type of its own, whose class loads the base. `_WHOLE_MODEL_TYPE` keeps the real one.
ADAPTER_MODEL_TYPE, _WHOLE_MODEL_TYPE = "hf-truecase-adapter", "adapted_model_type"
# What another program's adapter may say of itself in a config, beside its labels.
_OWN_SETTINGS = ("hf_truecase", "punctuation", "casing_scenario", "redaction", "hints")

# For an adapter's folder and the name of its base: the folder that the user's token and cache gave for that base.
_pinned_bases: dict[tuple[str, str], ModelName] = {}


def is_adapter(folder: Path) -> bool:
    """Whether the folder holds a PEFT adapter."""
    return (folder / ADAPTER_FILE).is_file()


def base_name(folder: Path) -> str:
    """Return the model that an adapter was trained on. A bundled one is given by name, as its path varies."""
    base = str(read_json_object(folder / ADAPTER_FILE).get("base_model_name_or_path"))
    for name in BUNDLED:
        if Path(base).parts[-3:] == ("hf_truecase", "checkpoints", name):
            return name
    return base


def base_revision(folder: Path) -> str | None:
    """Return the commit of its base that an adapter is pinned to, if any."""
    return read_json_object(folder / ADAPTER_FILE).get("revision")


def pin_base(name: ModelName, token: str | bool | None, cache_dir: ModelName | None) -> None:
    """If `name` is an adapter, fetch its base with the same access, for `adapter_base` to give."""
    folder = Path(locate(name))
    if is_adapter(folder):
        base = base_name(folder)
        _pinned_bases[os.path.abspath(folder), base] = fetch_base(base, base_revision(folder), token, cache_dir)


def adapter_base(folder: Path) -> ModelName:
    """Return the folder or bundled name of an adapter's base, which is downloaded if need be."""
    base = base_name(folder)
    return _pinned_bases.get((os.path.abspath(folder), base)) or fetch_base(base, base_revision(folder))


def _stored_config(folder: Path) -> dict[str, Any]:
    return read_json_object(folder / CONFIG_FILE) if (folder / CONFIG_FILE).is_file() else {}


def as_adapter_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return a whole model's config as its adapter stores it."""
    stored = {name: value for name, value in config.items() if name != "auto_map"}
    return stored | {"model_type": ADAPTER_MODEL_TYPE, _WHOLE_MODEL_TYPE: config["model_type"]}


def as_whole_config(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Undo `as_adapter_config`."""
    config = dict(stored)
    config["model_type"] = config.pop(_WHOLE_MODEL_TYPE)
    return config


def whole_config(folder: Path) -> dict[str, Any] | None:
    """Return the config of the whole model, for an adapter that we trained. No base is needed to read it."""
    stored = _stored_config(folder)
    return as_whole_config(stored) if stored.get("model_type") == ADAPTER_MODEL_TYPE else None


def own_settings(folder: Path) -> dict[str, Any]:
    """Return what another program's adapter changes in the config of its base: its labels and fitted numbers."""
    stored = _stored_config(folder)
    settings = {name: stored[name] for name in _OWN_SETTINGS if name in stored}
    labels = (read_json_object(folder / ADAPTER_FILE).get("auto_mapping") or {}).get(ADAPTER_LABELS)
    if stored.get("id2label"):
        labels = [stored["id2label"][index] for index in sorted(stored["id2label"], key=int)]
    if labels:
        settings["id2label"] = dict(enumerate(labels))
    return settings
