"""Choosing the back end that a checkpoint runs on."""

import os
import warnings
from pathlib import Path

from ..errors import InputError
from ..models.checkpoint_files import DATA_FILES, with_input_truecaser
from .export_format import MANIFEST_FILE, UnusableExport
from .loading import locate
from .onnx_backend import onnx_runtime
from .runtime import Runtime


def _exported_folder(location: str, subfolder: str) -> Path | None:
    """The local folder of a checkpoint that has an export."""
    if not os.path.exists(location):
        from huggingface_hub import hf_hub_download, snapshot_download

        try:
            hf_hub_download(location, MANIFEST_FILE, subfolder=subfolder)
            location = snapshot_download(location, allow_patterns=with_input_truecaser(DATA_FILES))
        except Exception:  # Loading with torch comes next, and names the cause if the model itself is out of reach.
            return None
    folder = Path(location, subfolder)
    return folder if (folder / MANIFEST_FILE).is_file() else None


def open_runtime(
    name: str | os.PathLike[str], wants_truecaser: bool, backend: str | None, device: str, subfolder: str = ""
) -> Runtime:
    """By default ONNX Runtime on a CPU, if the checkpoint has an export that matches its weights; else torch."""
    if backend not in (None, "onnx", "torch"):
        raise InputError(f"backend must be onnx or torch, not {backend!r}")
    if backend == "onnx" and device != "cpu":
        raise InputError(f"the onnx back end runs on a CPU; {device} needs the torch one")
    fault = None
    if backend != "torch" and device == "cpu" and (folder := _exported_folder(locate(name), subfolder)):
        try:
            return onnx_runtime(folder, os.fspath(name), wants_truecaser)
        except UnusableExport as error:
            fault = f"{name}: its export is not used, as {error}; run hf-truecase export again"
    if backend == "onnx":
        raise InputError(fault or f"{name}: has no ONNX export; make one with hf-truecase export")

    from .torch_backend import load_torch_runtime

    runtime = load_torch_runtime(name, wants_truecaser, device, subfolder)
    if fault:
        warnings.warn(fault, stacklevel=2)
    return runtime
