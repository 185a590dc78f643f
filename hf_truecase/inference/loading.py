"""Finding and opening checkpoints, with errors that name the cause."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..bundled import BUNDLED, DEFAULT_TRUECASER, pretrained
from ..errors import InputError

_USUAL_PIECE_LIMIT = 512


def locate(name: str | os.PathLike[str]) -> str:
    """A bundled name as its path. A folder or a Hub id stays as it is."""
    return pretrained(name) if isinstance(name, str) and name in BUNDLED else os.fspath(name)


def weight_stamps(name: str | os.PathLike[str]) -> tuple[int, ...]:
    """Changes when a model is saved or exported again into its folder, so that no cache answers for the old one."""
    if name in BUNDLED:
        return ()
    files = sorted(file for file in Path(name).glob("*") if file.suffix in (".safetensors", ".onnx"))
    return tuple(file.stat().st_mtime_ns for file in files)


def load_part(auto_class: Any, name: str | os.PathLike[str], **options: Any) -> Any:
    """`from_pretrained` for a config, a tokenizer or a model."""
    location = locate(name)
    # Without this, Transformers would stop to ask about a model's own code, and read the answer from the user's pipe.
    options.setdefault("trust_remote_code", False)
    if auto_class.__name__.startswith("AutoModel"):
        # On a GPU it would fetch kernels from the Hub at each change of mode, and fail without a network.
        options.setdefault("use_kernels", False)
    try:
        return auto_class.from_pretrained(location, **options)
    except Exception as error:  # A damaged file can raise anything, and `tokenizers` raises a bare Exception.
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        if os.path.exists(location):
            raise InputError(f"{name}: cannot load this checkpoint: {cause}") from error
        raise InputError(
            f"{name}: not a folder, a bundled model ({', '.join(BUNDLED)}) or a Hub model that can be loaded: {cause}"
        ) from error


def is_truecaser(name: str | os.PathLike[str]) -> bool:
    if name in BUNDLED:  # Known without the seconds that importing Transformers takes.
        return name == DEFAULT_TRUECASER
    from transformers import AutoConfig

    return load_part(AutoConfig, name).model_type == "truecaser"


def load_truecaser(name: str | os.PathLike[str]) -> tuple[Any, Any]:
    return load_model(name, wants_truecaser=True)


@contextmanager
def without_progress_bar() -> Iterator[None]:
    """Transformers draws one for loading and saving weights, however small they are. Downloads keep theirs."""
    from transformers.utils import logging

    previous = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(previous)


def load_model(
    name: str | os.PathLike[str], wants_truecaser: bool, dtype: str = "float32", subfolder: str = ""
) -> tuple[Any, Any]:
    """A truecaser, or any token-classification model, with its tokenizer."""
    from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

    check_kind(load_part(AutoConfig, name, subfolder=subfolder).to_dict(), name, wants_truecaser)
    with without_progress_bar():
        model, report = load_part(
            AutoModelForTokenClassification, name, dtype=dtype, output_loading_info=True, subfolder=subfolder
        )
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"{name}: the checkpoint lacks {len(missing)} of its weights, such as {missing[0]}")
    return model, load_part(AutoTokenizer, name, subfolder=subfolder)


def check_kind(config: Mapping[str, Any], name: object, wants_truecaser: bool) -> None:
    model_type, architectures = config.get("model_type"), config.get("architectures") or []
    if wants_truecaser and model_type != "truecaser":
        raise InputError(f"{name}: not a truecaser, but a {model_type} model")
    if not wants_truecaser and model_type == "truecaser":
        raise InputError(f"{name}: not a tagger, but a truecaser")
    if not wants_truecaser and architectures and not any("TokenClassification" in kind for kind in architectures):
        raise InputError(f"{name}: not a tagger, but a {architectures[0]}")


def piece_limit(model: Any, tokenizer: Any) -> int:
    """The most pieces that a model reads at once. Many tokenizers do not know it."""
    positions = getattr(model.config, "max_position_embeddings", None) or _USUAL_PIECE_LIMIT
    # RoBERTa's family counts positions from after its padding index.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(table, "padding_idx", None)
    return min(tokenizer.model_max_length, positions if padding_index is None else positions - padding_index - 1)
