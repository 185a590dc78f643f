"""Fetching a checkpoint from the Hub, with every file from one commit."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from ..models import checkpoint_files as files


@lru_cache(maxsize=32)
def download(repo_id: str, revision: str | None, token: str | bool | None, cache_dir: str | None) -> str:
    """The commit's folder in the cache. A process asks once, so that it keeps to one version of a model."""
    from huggingface_hub import constants, hf_hub_download, snapshot_download
    from huggingface_hub.errors import EntryNotFoundError

    hub: dict[str, Any] = {"revision": revision, "token": token, "cache_dir": cache_dir}
    try:
        folder = Path(hf_hub_download(repo_id, files.CONFIG_FILE, **hub)).parent
    except EntryNotFoundError:
        folder = Path(hf_hub_download(repo_id, files.ADAPTER_FILE, **hub)).parent
    hub["revision"] = folder.name

    def fetch(*patterns: str) -> None:
        try:
            snapshot_download(repo_id, allow_patterns=files.with_input_truecaser(patterns), **hub)
        except Exception:
            # Offline, a cache that Transformers filled lacks the card, and still holds all that a model needs.
            if not (constants.HF_HUB_OFFLINE or files.files_matching(folder, files.WEIGHT_FILES)):
                raise

    # Other libraries' repositories may hold large ONNX files and the weights in several formats.
    fetch(*{*files.DATA_FILES, *files.ADAPTER_FILES, files.MANIFEST_FILE} - {"*.onnx"})
    if (folder / files.MANIFEST_FILE).is_file():
        fetch("*.onnx")
    elif not files.files_matching(folder, (*files.WEIGHT_FILES, files.ADAPTER_FILE)):
        fetch("pytorch_model*.bin*")
    return str(folder)
