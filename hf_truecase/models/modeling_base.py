"""What both models share: wherever one is saved or pushed, all that it needs goes with it."""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import torch
from huggingface_hub import ModelCardData, hf_hub_download, snapshot_download
from transformers import PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils.hub import resolve_revision

from .checkpoint_files import CARD_FILE, CODE_FILES, CONFIG_FILE, DATA_FILES, INPUT_TRUECASER_FOLDER, copy_checkpoint
from .featurisers import FEATURISER_FILE
from .uploading import upload_checkpoint

_UPLOAD_OPTIONS = ("token", "private", "revision", "commit_message", "commit_description", "create_pr")
_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only")


def _local_folder(name: Any, hub: dict[str, Any]) -> Path | None:
    if name is None or os.path.exists(name):
        return name and Path(name).absolute()
    with suppress(
        Exception
    ):  # Loading names the cause if the model is out of reach, and an offline cache may be partial.
        snapshot_download(name, ignore_patterns=["*checkpoint*/*", "*.bin", "*.onnx", "runs/*"], **hub)
    with suppress(Exception):
        return Path(hf_hub_download(name, CONFIG_FILE, **hub)).parent
    return None


def stored_config(folder: Path | None) -> dict[str, Any]:
    """Empty if there is none."""
    if folder and (folder / CONFIG_FILE).is_file():
        return json.loads((folder / CONFIG_FILE).read_bytes())
    return {}


def code_reference(kind: Any) -> str:
    """How `auto_map` names a class in a checkpoint's own code."""
    return f"{kind.__module__.split('.')[-1]}.{kind.__name__}"


class ShareableModel(PreTrainedModel):
    """
    Attributes:
        usage: Lines that run the model called `name`, with or without this package.
        source_folder: Where the checkpoint that it came from lies on this machine.
    """

    own_tokenizer_class: ClassVar[type[PreTrainedTokenizerBase]]
    usage: ClassVar[str]
    source_folder: Path | None = None
    supports_gradient_checkpointing = True

    @classmethod
    def auto_map(cls) -> dict[str, str]:
        """Tells Transformers which of a checkpoint's own files to run where this package is not installed."""
        config, model = code_reference(cls.config_class), code_reference(cls)
        return {"AutoConfig": config, "AutoModel": model, "AutoModelForTokenClassification": model}

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Every file comes from one commit, with those that `save_pretrained` will copy.

        Hub kernels are off unless asked for: on a GPU, Transformers fails where it cannot download them.
        """
        kwargs.setdefault("use_kernels", False)
        hub = {name: kwargs[name] for name in _HUB_OPTIONS if name in kwargs}
        hub["revision"] = kwargs["revision"] = resolve_revision(pretrained_model_name_or_path, **hub)
        folder = _local_folder(pretrained_model_name_or_path, hub)
        source = folder and folder / (kwargs.get("subfolder") or "")
        loaded = cls._load(source, pretrained_model_name_or_path, *args, **kwargs)
        (loaded[0] if isinstance(loaded, tuple) else loaded).source_folder = source
        return loaded

    @classmethod
    def _load(cls, source: Path | None, *args: Any, **kwargs: Any) -> Any:
        return super().from_pretrained(*args, **kwargs)

    def save_pretrained(
        self, save_directory: str | os.PathLike[str], *args: Any, push_to_hub: bool = False, **kwargs: Any
    ) -> None:
        """Also saves the tokenizer of the checkpoint that the model came from, into a folder that has none."""
        folder = Path(save_directory)
        repo_id = kwargs.pop("repo_id", folder.name)
        upload_options = {name: kwargs.pop(name) for name in _UPLOAD_OPTIONS if name in kwargs}
        self.config.auto_map = self.auto_map()
        super().save_pretrained(save_directory, *args, **kwargs)
        if not kwargs.get("is_main_process", True) or not (folder / CONFIG_FILE).exists():
            return
        if not (folder / FEATURISER_FILE).exists() and (source := self._source()):
            self.own_tokenizer_class.from_pretrained(source).save_pretrained(folder)
            copy_checkpoint(source / INPUT_TRUECASER_FOLDER, folder / INPUT_TRUECASER_FOLDER, DATA_FILES + CODE_FILES)
        if push_to_hub:
            has_tokenizer = (folder / FEATURISER_FILE).exists()
            tokenizer = self.own_tokenizer_class.from_pretrained(folder) if has_tokenizer else None
            self.push_to_hub(repo_id, tokenizer=tokenizer, **upload_options)

    def push_to_hub(  # type: ignore[override]
        self,
        repo_id: str,
        *,
        tokenizer: PreTrainedTokenizerBase | None = None,
        max_shard_size: int | str = "50GB",
        tags: list[str] | str | None = None,
        **upload_options: Any,
    ) -> Any:
        """Upload the weights, config, tokenizer, code and a card, in one commit. Takes the usual options.

        Args:
            tokenizer: Needed only for a model that was not loaded from a checkpoint.
        """
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            self.save_pretrained(folder, max_shard_size=max_shard_size)
            if tokenizer is not None:
                tokenizer.save_pretrained(folder)
            if not (folder / FEATURISER_FILE).exists():
                raise ValueError(
                    "the model cannot run without its tokenizer; call push_to_hub(..., tokenizer=tokenizer)"
                )
            # The source's scores are untrue of a model that has been trained since.
            source = self._source()
            if source and (source / CARD_FILE).exists() and self._has_weights_of(source):
                shutil.copyfile(source / CARD_FILE, folder / CARD_FILE)
            added = [*(self.model_tags or ()), *([tags] if isinstance(tags, str) else tags or ())]
            return upload_checkpoint(folder, repo_id, spare_card=self._plain_card(), tags=added, **upload_options)

    def _source(self) -> Path | None:
        """The folder of the checkpoint that the model came from, if it is at hand and holds this kind of model."""
        folder = self.source_folder
        is_whole = folder and all((folder / name).is_file() for name in (FEATURISER_FILE, CONFIG_FILE))
        return folder if is_whole and stored_config(folder).get("model_type") == self.config.model_type else None

    def _has_weights_of(self, folder: Path) -> bool:
        stored, mine = self.from_pretrained(folder).state_dict(), self.state_dict()
        return stored.keys() == mine.keys() and all(torch.equal(stored[key], mine[key].cpu()) for key in mine)

    def _plain_card(self) -> str:
        metadata = ModelCardData(library_name="transformers", pipeline_tag="token-classification", tags=["hf-truecase"])
        about = f"A `{type(self).__name__}`. Its training data and scores are not recorded."
        return f'---\n{metadata}\n---\n\n# Model\n\n{about}\n\n```python\nname = ""\n{self.usage}```\n'
