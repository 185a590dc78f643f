"""Finding a checkpoint's folder by a bundled name, a path or a Hub id."""

import os
import zlib
from pathlib import Path

from ..errors import InputError
from ..models.checkpoint_files import (
    ADAPTER_FILES,
    CONFIG_FILE,
    EXPORT_FILES,
    MANIFEST_FILE,
    WEIGHT_FILES,
    files_matching,
)
from ..models.featurisers import FEATURISER_FILE
from ..version import __version__
from .hub import download

ModelName = str | os.PathLike[str]

DEFAULT_TRUECASER = "truecaser-en"
DEFAULT_TAGGER = "ner-en"
DEFAULT_PUNCTUATOR = "punctuator-en"
ENTITIES_TAGGER = "entities-en"
MULTILINGUAL_PUNCTUATOR = "punctuator-multi"
MULTILINGUAL_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
SMALL_MODELS = (DEFAULT_TRUECASER, DEFAULT_TAGGER, DEFAULT_PUNCTUATOR, ENTITIES_TAGGER, MULTILINGUAL_PUNCTUATOR)
# These are adapters, whose bases are downloaded.
ACCURATE_PUNCTUATOR = "punctuator-en-accurate"
ACCURATE_MULTILINGUAL_PUNCTUATOR = "punctuator-multi-accurate"
MULTILINGUAL_TAGGER = "ner-multi"
ACCURATE_MODELS = (ACCURATE_PUNCTUATOR, ACCURATE_MULTILINGUAL_PUNCTUATOR, MULTILINGUAL_TAGGER)
BUNDLED = (*SMALL_MODELS, *ACCURATE_MODELS)
_BUNDLED_FOLDER = str(Path(__file__).parent.parent / "checkpoints")
_STAMPED_FILES = (CONFIG_FILE, FEATURISER_FILE, *WEIGHT_FILES, *EXPORT_FILES, *ADAPTER_FILES)


def pretrained(name: str) -> str:
    """Find a bundled model on this machine, for `from_pretrained` or `pipeline`.

    Args:
        name: The model's name, such as `"ner-en"`.

    Returns:
        The path of its folder.

    Example:
        `pipeline("ner", hf_truecase.pretrained("ner-en"))`
    """
    if name not in BUNDLED:
        raise InputError(f"no bundled checkpoint is named {name!r}; choose from {', '.join(BUNDLED)}")
    return os.path.join(_BUNDLED_FOLDER, name)


def locate(name: ModelName) -> str:
    """A bundled name as its path. A folder or a Hub id stays as it is."""
    if isinstance(name, str) and name in BUNDLED:
        return pretrained(name)
    return os.fspath(name)


def bundled_name(path: str) -> str:
    """Undo `locate`: return the name of the bundled model at `path`, or else `path` itself."""
    folder, name = os.path.split(os.path.normpath(path))
    return name if folder == _BUNDLED_FOLDER and name in BUNDLED else path


def unreachable(name: ModelName, error: Exception) -> InputError:
    """The error for a name that leads to no checkpoint."""
    kinds = f"a folder, a bundled model ({', '.join(BUNDLED)}) or a Hub model that can be loaded"
    return InputError(f"{name}: not {kinds}: {first_line(error)}")


def first_line(error: Exception) -> str:
    """Of another library's error, whose message may run on for a page."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def pinned(
    name: ModelName, revision: str | None = None, token: str | bool | None = None, cache_dir: ModelName | None = None
) -> ModelName:
    """A Hub id as the cache's folder for one commit. A folder or a bundled name stays as it is."""
    if name in BUNDLED or os.path.exists(name):
        return name
    try:
        return download(os.fspath(name), revision, token, os.fspath(cache_dir) if cache_dir else None)
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise unreachable(name, error) from error


def local_folder(name: ModelName) -> Path:
    """A Hub model is downloaded first."""
    return Path(locate(pinned(name)))


def weight_stamps(name: ModelName) -> tuple[int, ...]:
    """Changes when a model is saved or exported again into its folder, so that no cache answers for the old one."""
    if name in BUNDLED:
        return ()
    return tuple(file.stat().st_mtime_ns for file in files_matching(Path(name), _STAMPED_FILES))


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
