"""Putting a checkpoint's folder on the Hub as it is, with its export and its card."""

import inspect
import json
import logging
import shlex
import shutil
import tempfile
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any

from transformers.dynamic_module_utils import get_relative_import_files

from ..bundled import BUNDLED
from ..errors import InputError
from ..inference.loading import is_truecaser, load_model, locate
from ..models.checkpoint_files import CARD_FILE, DATA_FILES, INPUT_TRUECASER_FOLDER, files_matching
from ..models.modeling_base import ShareableModel, code_reference
from ..models.uploading import upload_checkpoint
from ..scripting import option
from .cards import CARDS_FOLDER

logger = logging.getLogger(__name__)


@dataclass
class PublishingArguments:
    repo_id: str = option(MISSING, "USER/NAME; or a user or organisation alone, to keep each model's own name.")
    models: list[str] = option(list(BUNDLED), "Folders or bundled names.")
    private: bool = option(False, "Make a new repository private.")


def set_auto_map(file: Path, auto_map: dict[str, Any] | None) -> None:
    settings = {key: value for key, value in json.loads(file.read_bytes()).items() if key != "auto_map"}
    text = json.dumps(settings | ({"auto_map": auto_map} if auto_map else {}), indent=2, sort_keys=True)
    file.write_text(text + "\n", encoding="utf-8")


def _stage(name: str, subfolder: str, target: Path) -> None:
    """A copy with this release's code. Loading it first makes sure that nothing broken is shared."""
    model, _ = load_model(name, bool(subfolder) or is_truecaser(name), subfolder=subfolder)
    source = Path(locate(name), subfolder)
    target.mkdir(exist_ok=True)
    for file in files_matching(source, DATA_FILES):
        shutil.copyfile(file, target / file.name)
    if isinstance(model, ShareableModel):
        code = inspect.getfile(type(model))
        for path in {code, *get_relative_import_files(code)}:
            shutil.copy(path, target)
        set_auto_map(target / "config.json", model.auto_map())
        set_auto_map(
            target / "tokenizer_config.json", {"AutoTokenizer": [code_reference(model.own_tokenizer_class), None]}
        )
    if (source / INPUT_TRUECASER_FOLDER).is_dir():
        _stage(name, INPUT_TRUECASER_FOLDER, target / INPUT_TRUECASER_FOLDER)


def publish(name: str, repo_id: str, **upload_options: Any) -> None:
    if not Path(locate(name)).is_dir():
        raise InputError(f"{name}: not a folder or a bundled model ({', '.join(BUNDLED)})")
    with tempfile.TemporaryDirectory() as temporary:
        _stage(name, "", Path(temporary))
        if name in BUNDLED:
            shutil.copyfile(CARDS_FOLDER / f"{name}.md", Path(temporary, CARD_FILE))
        try:
            commit = upload_checkpoint(Path(temporary), repo_id, **upload_options)
        except OSError as error:
            retry = shlex.join(["python", "scripts/publish.py", "--models", name, "--repo_id", repo_id])
            raise InputError(f"{error}. The model is still in {name}; to try again: {retry}") from error
    logger.info("Published %s: %s", name, commit)


def publish_models(arguments: PublishingArguments) -> None:
    names_repository = "/" in arguments.repo_id
    if names_repository and len(arguments.models) > 1:
        raise InputError("several models cannot share a repository; give repo_id as a user or organisation alone")
    for name in arguments.models:
        repo_id = arguments.repo_id if names_repository else f"{arguments.repo_id}/{Path(name).resolve().name}"
        publish(name, repo_id, private=arguments.private or None)
