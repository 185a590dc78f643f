"""Putting a checkpoint's folder on the Hub, with its export and its card."""

import glob
import inspect
import json
import logging
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from transformers import TrainingArguments
from transformers.dynamic_module_utils import get_relative_import_files

from ..corpora.sentences import Sentence
from ..errors import InputError
from ..evaluation.models import Evaluation
from ..models import checkpoint_files as files
from ..models.modeling_base import ShareableModel, code_reference
from ..models.uploading import require_token, upload_checkpoint
from ..runtime.adapters import base_name, is_adapter
from ..runtime.checkpoints import BUNDLED, locate
from ..runtime.identity import Kind, kind_of
from ..runtime.torch_models import load_model
from ..storage.reading import read_json_object
from .cards import CARDS_FOLDER, SHARD_NAME, DataCredit, read_card_facts, write_card

if TYPE_CHECKING:
    from .runs import SavingArguments

logger = logging.getLogger(__name__)


def set_auto_map(file: Path, auto_map: Mapping[str, object] | None) -> None:
    """Say in a config file which code the Auto classes are to run, or with None that there is none."""
    settings = json.loads(file.read_bytes())
    settings.pop("auto_map", None)
    if auto_map:
        settings["auto_map"] = auto_map
    text = json.dumps(settings, indent=2, sort_keys=True)
    file.write_text(text + "\n", encoding="utf-8")


def _add_code(name: str, kind: Kind, subfolder: str, target: Path) -> None:
    """This release's code. Loading the model first makes sure that nothing broken is shared."""
    model, _ = load_model(name, kind, subfolder=subfolder)
    if isinstance(model, ShareableModel):
        code = inspect.getfile(type(model))
        for path in {code, *get_relative_import_files(code)}:
            shutil.copy(path, target)
        set_auto_map(target / files.CONFIG_FILE, model.auto_map())
        set_auto_map(
            target / files.TOKENIZER_CONFIG_FILE, {"AutoTokenizer": [code_reference(model.own_tokenizer_class), None]}
        )
    if (target / files.INPUT_TRUECASER_FOLDER).is_dir():
        _add_code(name, Kind.TRUECASER, files.INPUT_TRUECASER_FOLDER, target / files.INPUT_TRUECASER_FOLDER)


def _add_adapter(folder: Path, target: Path) -> None:
    """It must name its base in a way that holds on other machines."""
    base = base_name(folder)
    if base not in BUNDLED and os.path.exists(base):
        raise InputError(
            f"{folder}: its base, {base}, is a folder that others do not have; publish that first and name its id as "
            f"base_model_name_or_path in {files.ADAPTER_FILE}, or publish the merged model"
        )
    load_model(folder, kind_of(folder))  # So that nothing broken is shared.
    files.copy_checkpoint(folder, target, files.ADAPTER_FILES)
    settings = read_json_object(target / files.ADAPTER_FILE)
    if base in BUNDLED:
        path, settings["base_model_name_or_path"] = settings["base_model_name_or_path"], base
        (target / files.ADAPTER_FILE).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
        card = target / files.CARD_FILE
        if card.is_file():  # PEFT names the path there too, where the Hub takes only one of its own ids.
            lines = card.read_text(encoding="utf-8").splitlines(keepends=True)
            card.write_text("".join(line for line in lines if path not in line), encoding="utf-8")


def publish(
    name: str, repo_id: str, private: bool | None = None, revision: str | None = None, token: str | None = None
) -> None:
    """Upload a folder or a bundled model in one commit, with this release's code."""
    if not Path(locate(name)).is_dir():
        raise InputError(f"{name}: not a folder or a bundled model ({', '.join(BUNDLED)})")
    with tempfile.TemporaryDirectory() as temporary:
        files.copy_checkpoint(Path(locate(name)), Path(temporary))
        if is_adapter(Path(locate(name))):
            _add_adapter(Path(name), Path(temporary))
        else:
            _add_code(name, kind_of(name), "", Path(temporary))
        if name in BUNDLED:
            shutil.copyfile(CARDS_FOLDER / f"{name}.md", Path(temporary, files.CARD_FILE))
        try:
            commit = upload_checkpoint(Path(temporary), repo_id, token, private, revision)
        except OSError as error:
            command = ["hf-truecase", "publish", name, repo_id]
            if private:
                command.append("--private")
            if revision:
                command += ["--revision", revision]
            retry = shlex.join(command)
            raise InputError(f"{error}. The model is still in {name}; to try again: {retry}") from error
    logger.info("Published %s: %s", name, commit)


def _credit(source: str, task: str) -> DataCredit:
    """What can be told from a file's name. Its folder is left out, as the card may be shared."""
    found = glob.glob(source)
    if task in ("truecase", "punctuation"):
        return DataCredit(Path(source).name, labels=f"The text's own {'case' if task == 'truecase' else 'marks'}")
    if any(Path(file).name.startswith(SHARD_NAME) for file in found):
        return DataCredit(Path(source).name, labels="Model-labelled")
    return DataCredit(Path(source).name if found else source)


class CardAndUpload:
    """Made before the `Trainer`, so that a fault in the card's facts or a missing token shows before the long wait."""

    def __init__(
        self, training: TrainingArguments, saving: "SavingArguments", task: str, sources: Iterable[str]
    ) -> None:
        self.training, self.task, self.exports = training, task, saving.export
        self.facts = read_card_facts(saving.card_facts)
        self.facts.data = self.facts.data or [_credit(source, task) for source in dict.fromkeys(sources)]
        # The Trainer's own upload would add a pickle and another card, and would stop a run that has no token.
        self.uploads, training.push_to_hub = training.push_to_hub, False
        try:
            if self.uploads:
                require_token(training.hub_token)
        except OSError as error:
            logger.warning("The model will be trained and saved, but its upload will fail: %s", error)

    def finish(self, held_out: Mapping[str, Sequence[Sentence]]) -> None:
        """Export the saved model, write its card with scores on `held_out`, and upload it if that was asked for."""
        training, folder = self.training, str(self.training.output_dir)
        if not training.should_save:
            return
        if self.exports:
            from ..runtime.exporting import export  # Publishing does not need the exporter's packages.

            try:
                logger.info("%s", export(folder, folder))
            except InputError as error:
                logger.warning("The model is saved, and will run with torch: %s", error)
        evaluation = Evaluation(self.task, backend="torch", device=str(training.device))
        write_card(str(Path(folder).resolve()), Path(folder, files.CARD_FILE), self.facts, held_out, evaluation)
        if self.uploads:
            repo_id = training.hub_model_id or Path(folder).resolve().name
            publish(folder, repo_id, training.hub_private_repo, training.hub_revision, training.hub_token)
