"""What a PEFT adapter's folder says of the model that it belongs to."""

from pathlib import Path

from ..models.checkpoint_files import ADAPTER_FILE, ADAPTER_LABELS, CONFIG_FILE
from ..storage.reading import read_json_object
from .checkpoints import BUNDLED


def adapter_base(folder: Path) -> str:
    """The model that it was trained on. A bundled one is given by name, as it has another path in each install."""
    base = str(read_json_object(folder / ADAPTER_FILE).get("base_model_name_or_path"))
    for name in BUNDLED:
        if Path(base).parts[-3:] == ("hf_truecase", "checkpoints", name):
            return name
    return base


def adapter_labels(folder: Path) -> list[str]:
    """Its own tags, or none if it keeps those of its base."""
    if (folder / CONFIG_FILE).is_file():
        by_id = read_json_object(folder / CONFIG_FILE).get("id2label")
        if by_id:
            return [by_id[index] for index in sorted(by_id, key=int)]
    mapping = read_json_object(folder / ADAPTER_FILE).get("auto_mapping") or {}
    return mapping.get(ADAPTER_LABELS, [])
