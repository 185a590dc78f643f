"""Finding and opening checkpoints, with errors that name the cause."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..models.checkpoint_files import (
    ADAPTER_FILE,
    ADAPTER_FILES,
    ADAPTER_LABELS,
    CONFIG_FILE,
    EXPORT_FILES,
    MANIFEST_FILE,
    WEIGHT_FILES,
    files_matching,
)
from ..models.featurisers import FEATURISER_FILE
from ..storage.reading import read_json_object
from ..text.marks import are_mark_labels, mark_of_label
from ..version import __version__
from .hub import download

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

ModelName = str | os.PathLike[str]

DEFAULT_TRUECASER = "truecaser-en"
DEFAULT_TAGGER = "ner-en"
DEFAULT_PUNCTUATOR = "punctuator-en"
BUNDLED = (DEFAULT_TRUECASER, DEFAULT_TAGGER, DEFAULT_PUNCTUATOR, "entities-en")
# The part of a config that only our punctuators have.
PUNCTUATION_SETTINGS = "punctuation"
_USUAL_PIECE_LIMIT = 512
_STAMPED_FILES = (CONFIG_FILE, FEATURISER_FILE, *WEIGHT_FILES, *EXPORT_FILES, *ADAPTER_FILES)


class Kind(StrEnum):
    TRUECASER = "truecaser"
    TAGGER = "tagger"
    PUNCTUATOR = "punctuator"


def pretrained(name: str) -> str:
    """The path of a bundled checkpoint, such as `"truecaser-en"`, for `from_pretrained` or `pipeline`."""
    if name not in BUNDLED:
        raise InputError(f"no bundled checkpoint is named {name!r}; choose from {', '.join(BUNDLED)}")
    return str(Path(__file__).parent.parent / "checkpoints" / name)


def locate(name: ModelName) -> str:
    """A bundled name as its path. A folder or a Hub id stays as it is."""
    return pretrained(name) if isinstance(name, str) and name in BUNDLED else os.fspath(name)


def _unreachable(name: ModelName, error: Exception) -> InputError:
    kinds = f"a folder, a bundled model ({', '.join(BUNDLED)}) or a Hub model that can be loaded"
    return InputError(f"{name}: not {kinds}: {_first_line(error)}")


def _first_line(error: Exception) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def pinned(
    name: ModelName, revision: str | None = None, token: str | bool | None = None, cache_dir: ModelName | None = None
) -> ModelName:
    """A Hub id as the cache's folder for one commit. A folder or a bundled name stays as it is."""
    if os.path.exists(locate(name)):
        return name
    try:
        return download(os.fspath(name), revision, token, os.fspath(cache_dir) if cache_dir else None)
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise _unreachable(name, error) from error


def local_folder(name: ModelName) -> Path:
    return Path(locate(pinned(name)))


def weight_stamps(name: ModelName) -> tuple[int, ...]:
    """Changes when a model is saved or exported again into its folder, so that no cache answers for the old one."""
    files = () if name in BUNDLED else files_matching(Path(name), _STAMPED_FILES)
    return tuple(file.stat().st_mtime_ns for file in files)


def fingerprint(name: ModelName) -> tuple[object, ...]:
    """Changes with the package's version and with a model's weights, so that `datasets` serves nothing stale."""
    if name in BUNDLED:  # The manifest has the digest of the weights.
        return __version__, zlib.crc32(Path(locate(name), MANIFEST_FILE).read_bytes())
    if os.path.exists(name):
        return __version__, *weight_stamps(name)
    from huggingface_hub import hf_hub_download

    try:
        return __version__, Path(hf_hub_download(os.fspath(name), CONFIG_FILE)).parent.name  # Its commit.
    except Exception:  # Loading it will name the cause.
        return (__version__,)


def load_part(auto_class: Any, name: ModelName, **options: object) -> Any:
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
        if os.path.exists(location):
            raise InputError(f"{name}: cannot load this checkpoint: {_first_line(error)}") from error
        raise _unreachable(name, error) from error


def kind_of_config(config: Mapping[str, Any]) -> Kind:
    if config.get("model_type") == "truecaser":
        return Kind.TRUECASER
    return Kind.PUNCTUATOR if are_mark_labels(list((config.get("id2label") or {}).values())) else Kind.TAGGER


def _adapter_base(folder: Path) -> tuple[str, list[str]]:
    """The model that a PEFT adapter was trained on, and the adapter's own tags where it has any."""
    settings = read_json_object(folder / ADAPTER_FILE)
    base = str(settings.get("base_model_name_or_path"))
    package, parent, name = ("", "", *Path(base).parts)[-3:]
    # A bundled model has another path in each install.
    base = name if (package, parent) == ("hf_truecase", "checkpoints") and name in BUNDLED else base
    by_id = read_json_object(folder / CONFIG_FILE).get("id2label") if (folder / CONFIG_FILE).is_file() else None
    own = [by_id[index] for index in sorted(by_id, key=int)] if by_id else []
    return base, own or (settings.get("auto_mapping") or {}).get(ADAPTER_LABELS, [])


def kind_of(name: ModelName) -> Kind:
    if ((folder := local_folder(name)) / ADAPTER_FILE).is_file():
        return kind_of(_adapter_base(folder)[0])
    if not (folder / CONFIG_FILE).is_file():
        raise InputError(f"{name}: cannot load this checkpoint: it has no {CONFIG_FILE}")
    return kind_of_config(read_json_object(folder / CONFIG_FILE))


def check_kind(config: Mapping[str, Any], name: object, wanted: Kind) -> None:
    found = kind_of_config(config)
    if (wanted, found) == (Kind.PUNCTUATOR, Kind.TAGGER):
        labels = list((config.get("id2label") or {}).values())
        unknown = ", ".join([label for label in labels if mark_of_label(label) is None][:5] or labels)
        raise InputError(f"{name}: not a punctuator, as its labels ({unknown}) are not marks such as O, COMMA or ?")
    # Another library's punctuator is a token classifier like any other, so it may tag.
    if found != wanted and (wanted != Kind.TAGGER or found == Kind.TRUECASER or PUNCTUATION_SETTINGS in config):
        raise InputError(f"{name}: not a {wanted}, but a {found}")
    architectures = config.get("architectures") or ["TokenClassification"]
    if wanted != Kind.TRUECASER and not any("TokenClassification" in kind for kind in architectures):
        raise InputError(f"{name}: not a {wanted}, but a {architectures[0]}")


@contextmanager
def without_progress_bar() -> Iterator[None]:
    """Transformers draws one for loading and saving weights, however small they are. Downloads keep theirs."""
    from transformers.utils import logging

    previous = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(previous)


def _load_adapter(folder: Path, kind: Kind, dtype: str) -> tuple[Any, Any]:
    """Its base, with the adapter merged in."""
    if not find_spec("peft"):
        raise InputError(f"{folder}: a PEFT adapter, so it needs peft: pip install peft")
    from peft import PeftModel

    base, labels = _adapter_base(folder)
    options = {"id2label": dict(enumerate(labels)), "ignore_mismatched_sizes": True} if labels else {}
    model, tokenizer = load_model(base, kind, dtype, "", **options)
    try:
        return PeftModel.from_pretrained(model, folder).merge_and_unload().eval(), tokenizer
    except (RuntimeError, OSError, ValueError) as error:
        raise InputError(f"{folder}: this adapter does not fit {base}: {_first_line(error)}") from error


def load_model(
    name: ModelName, kind: Kind, dtype: str = "float32", subfolder: str = "", **options: object
) -> tuple[Any, Any]:
    """A model with its tokenizer. Their classes depend on the checkpoint."""
    from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

    if Path(locate(name := pinned(name)), subfolder, ADAPTER_FILE).is_file():
        return _load_adapter(Path(name, subfolder), kind, dtype)
    check_kind(load_part(AutoConfig, name, subfolder=subfolder).to_dict(), name, kind)
    with without_progress_bar():
        model, report = load_part(
            AutoModelForTokenClassification, name, dtype=dtype, output_loading_info=True, subfolder=subfolder, **options
        )
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"{name}: the checkpoint lacks {len(missing)} of its weights, such as {missing[0]}")
    return model, load_part(AutoTokenizer, name, subfolder=subfolder)


def piece_limit(model: "PreTrainedModel", tokenizer: "PreTrainedTokenizerBase") -> int:
    """The most pieces that a model reads at once. Many tokenizers do not know it."""
    positions = getattr(model.config, "max_position_embeddings", None) or _USUAL_PIECE_LIMIT
    # RoBERTa's family counts positions from after its padding index.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(table, "padding_idx", None)
    return min(tokenizer.model_max_length, positions if padding_index is None else positions - padding_index - 1)
