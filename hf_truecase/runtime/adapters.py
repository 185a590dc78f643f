"""What a PEFT adapter's folder says of the model that it belongs to."""

import os
from pathlib import Path

from ..models.checkpoint_files import ADAPTER_FILE, ADAPTER_LABELS, CONFIG_FILE
from ..storage.reading import read_json_object
from .checkpoints import BUNDLED, ModelName, pinned

# For an adapter's folder and the name of its base: the folder that the user's token and cache gave for that base.
_pinned_bases: dict[tuple[str, str], ModelName] = {}


def is_adapter(folder: Path) -> bool:
    """Whether it holds a PEFT adapter."""
    return (folder / ADAPTER_FILE).is_file()


def base_name(folder: Path) -> str:
    """The model that it was trained on. A bundled one is given by name, as it has another path in each install."""
    base = str(read_json_object(folder / ADAPTER_FILE).get("base_model_name_or_path"))
    for name in BUNDLED:
        if Path(base).parts[-3:] == ("hf_truecase", "checkpoints", name):
            return name
    return base


def pin_base(name: ModelName, token: str | bool | None, cache_dir: ModelName | None) -> None:
    """If `name` is an adapter's folder, fetch its base with the same access, for `adapter_base` to give."""
    if name in BUNDLED or not is_adapter(Path(name)):
        return
    base, revision = base_name(Path(name)), read_json_object(Path(name, ADAPTER_FILE)).get("revision")
    _pinned_bases[os.path.abspath(name), base] = pinned(base, revision, token, cache_dir)


def adapter_base(folder: Path) -> ModelName:
    """What to load as its base."""
    base = base_name(folder)
    return _pinned_bases.get((os.path.abspath(folder), base), base)


def adapter_labels(folder: Path) -> list[str]:
    """Its own tags, or none if it does not name them."""
    if (folder / CONFIG_FILE).is_file():
        by_id = read_json_object(folder / CONFIG_FILE).get("id2label")
        if by_id:
            return [by_id[index] for index in sorted(by_id, key=int)]
    mapping = read_json_object(folder / ADAPTER_FILE).get("auto_mapping") or {}
    return mapping.get(ADAPTER_LABELS, [])
