"""An export's manifest, which ties its graphs to the checkpoint whose weights they read."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

MANIFEST_FILE = "export.json"
EXPORT_VERSION = 1

# Saving or sharing a model may change these, and the graphs do not depend on them.
_INCIDENTAL_SETTINGS = ("transformers_version", "auto_map", "_name_or_path")


class UnusableExport(Exception):
    """Its message says why."""


def weight_files(folder: Path) -> list[str]:
    return sorted(file.name for file in folder.glob("*.safetensors"))


def digest(name: str, content: bytes) -> str:
    """JSON is taken by its meaning, so that a checkout with other line ends still matches."""
    if name == "config.json":
        settings = {key: value for key, value in json.loads(content).items() if key not in _INCIDENTAL_SETTINGS}
        content = json.dumps(settings, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def write_manifest(folder: Path, graphs: Iterable[str], settings: dict[str, Any]) -> None:
    names = ["config.json", *weight_files(folder), *(f"{graph}.onnx" for graph in graphs)]
    digests = {name: digest(name, (folder / name).read_bytes()) for name in names}
    manifest = {"export_version": EXPORT_VERSION, "sha256": digests, **settings}
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest) + "\n", encoding="utf-8")


def read_export(folder: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The manifest and the files that it names. The very bytes that were checked are the ones to use."""
    name = MANIFEST_FILE
    try:
        manifest = json.loads((folder / name).read_bytes())
        if manifest["export_version"] > EXPORT_VERSION:
            raise UnusableExport(f"a later release wrote it, in export version {manifest['export_version']}")
        if added := set(weight_files(folder)) - manifest["sha256"].keys():
            raise UnusableExport(f"{min(added)} is newer than it")
        contents = {}
        for name, expected in manifest["sha256"].items():
            contents[name] = (folder / Path(name).name).read_bytes()
            if digest(name, contents[name]) != expected:
                raise UnusableExport(f"{name} has changed since it was made")
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise UnusableExport(f"{name} is missing or damaged") from None
    return manifest, contents
