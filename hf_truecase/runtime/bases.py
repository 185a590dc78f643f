"""The public encoders under the accurate models, which are downloaded the first time that a user asks for one."""

import logging
import os
from pathlib import Path

from ..errors import InputError
from .checkpoints import ModelName, first_line, pinned

logger = logging.getLogger(__name__)

_SIZES = {"FacebookAI/roberta-base": "500 MB", "FacebookAI/xlm-roberta-base": "1.1 GB"}
_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")


def _cached_folder(name: str, revision: str, cache_dir: str | None) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(name, file, cache_dir, revision) for file in _FILES]
    return os.path.dirname(str(paths[0])) if all(isinstance(path, str) for path in paths) else None


def fetch_base(
    name: str, revision: str | None, token: str | bool | None = None, cache_dir: ModelName | None = None
) -> ModelName:
    """Return the folder of an adapter's base. A pinned public encoder that is in the cache needs no network."""
    if name not in _SIZES or revision is None:
        return pinned(name, revision, token, cache_dir)
    from huggingface_hub import constants, hf_hub_download

    cache = os.fspath(cache_dir) if cache_dir else None
    folder = _cached_folder(name, revision, cache)
    if folder:
        return folder
    if not constants.HF_HUB_OFFLINE:
        place = cache or constants.HF_HUB_CACHE
        logger.warning("Downloading %s (%s) into %s. This is needed only once.", name, _SIZES[name], place)
    try:
        paths = [hf_hub_download(name, file, revision=revision, token=token, cache_dir=cache) for file in _FILES]
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise InputError(
            f"this model needs {name} ({_SIZES[name]}), which is not in the cache and cannot be downloaded "
            f"({first_line(error)}). Use the small models, which work offline; or, on a machine with a network, run "
            f"`hf download {name} {' '.join(_FILES)} --revision {revision}` and copy its Hugging Face cache here"
        ) from error
    return str(Path(paths[0]).parent)
