"""Loading a checkpoint through Transformers, with errors that name the cause."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..models.checkpoint_files import ADAPTER_FILES, ADAPTER_HEADS_FILE, TOKENIZER_CONFIG_FILE
from .adapters import adapter_base, is_adapter, own_settings, whole_config
from .checkpoints import ModelName, first_line, locate, pinned, unreachable
from .identity import Kind, check_kind, has_token_head, identity_of, read_config

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

_USUAL_PIECE_LIMIT = 512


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
            raise InputError(f"{name}: cannot load this checkpoint: {first_line(error)}") from error
        raise unreachable(name, error) from error


@contextmanager
def without_progress_bar() -> Iterator[None]:
    """Transformers draws one for loading and saving weights, however small they are. Downloads keep theirs."""
    from transformers.utils import logging

    previous = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(previous)


def _load_weights(name: ModelName, **options: object) -> tuple[Any, set[str]]:
    """The model, and the names of the weights that its checkpoint lacks, which Transformers fills at random."""
    from transformers import AutoModelForTokenClassification

    with without_progress_bar():
        model, report = load_part(AutoModelForTokenClassification, name, output_loading_info=True, **options)
    return model, set(report["missing_keys"])


def _check_complete(name: ModelName, missing: set[str]) -> None:
    if missing:
        raise InputError(f"{name}: the checkpoint lacks {len(missing)} of its weights, such as {min(missing)}")


def _head_size(folder: Path) -> int:
    """How many labels an adapter's own head has, or 0 if it brings none."""
    from safetensors import safe_open

    with safe_open(folder / ADAPTER_FILES[1], "np") as weights:
        heads = [name for name in weights.keys() if name.endswith("classifier.weight")]  # noqa: SIM118
        return weights.get_slice(heads[0]).get_shape()[0] if heads else 0


def _implied_labels(folder: Path, base: ModelName) -> list[str]:
    """For an adapter that does not name its labels. None are given if they are all of its base's."""
    config = read_config(base)
    if has_token_head(config):
        main, *others = identity_of(config, base).heads.values()
        # It may have been trained before its base had further heads.
        return list(main) if others and _head_size(folder) == len(main) else []
    count = _head_size(folder)
    if not count:
        raise InputError(f"{folder}: neither this adapter nor its base has a head; train it as TOKEN_CLS")
    warnings.warn(f"{folder}: its labels have no names; save them with model.config.save_pretrained", stacklevel=2)
    return [f"LABEL_{index}" for index in range(count)]


def _tagger_around_encoder(folder: Path, base: ModelName, dtype: Any) -> Any:
    """Build our tagger from an adapter's heads and its base's encoder. That base may itself be one of our taggers."""
    import torch
    from safetensors.torch import load_file
    from transformers import AutoConfig, AutoModel

    from ..models.modeling_bert_with_truecaser import BertWithTruecaserForTokenClassification

    with without_progress_bar():
        encoder = load_part(AutoModel, base, dtype=dtype)
    if isinstance(encoder, BertWithTruecaserForTokenClassification):
        encoder = encoder.encoder
    config: Any = AutoConfig.for_model(**read_config(folder))
    model = BertWithTruecaserForTokenClassification(config, encoder)
    missing, _ = model.load_state_dict(load_file(folder / ADAPTER_HEADS_FILE), strict=False)
    _check_complete(folder, {name for name in missing if not name.startswith("encoder.")})
    for part in model.children():
        if part is not model.crf:
            part.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)
    model.source_folder = folder
    return model


def _base_with_own_head(folder: Path, base: ModelName, dtype: Any) -> tuple[Any, set[str]]:
    """Load an adapter's base with the adapter's labels and settings, and name the weights that the base lacks."""
    from transformers import AutoConfig

    whole = whole_config(folder)
    if whole:
        return _load_weights(base, dtype=dtype, config=AutoConfig.for_model(**whole), ignore_mismatched_sizes=True)
    settings = own_settings(folder)
    labels = settings.pop("id2label", None) or dict(enumerate(_implied_labels(folder, base)))
    options = {"id2label": labels, "ignore_mismatched_sizes": True} if labels else {}
    model, missing = _load_weights(base, dtype=dtype, **options)
    model.config.update(settings)
    return model, missing


@contextmanager
def _without_load_report() -> Iterator[None]:
    """Transformers warns that a plain encoder lacks a head, which the adapter is about to bring."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity(max(verbosity, logging.ERROR))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def load_adapter(folder: Path, kind: Kind, dtype: Any, merge: bool = True) -> Any:
    """Load an adapter's base with the adapter's heads. With `merge`, its low-rank weights are added in."""
    if not find_spec("peft"):
        raise InputError(f"{folder}: a PEFT adapter, so it needs peft: pip install peft")
    from peft import PeftModel, get_peft_model_state_dict

    base = adapter_base(folder)
    try:
        with _without_load_report():
            if (folder / ADAPTER_HEADS_FILE).is_file():
                model, missing = _tagger_around_encoder(folder, base, dtype), set[str]()
                adapted_part = model.encoder
            else:
                model, missing = _base_with_own_head(folder, base, dtype)
                adapted_part = model
        model.config.architectures = [type(model).__name__]
        check_kind(model.config.to_dict(), folder, kind)
        adapted = PeftModel.from_pretrained(adapted_part, folder)
        own_weights = get_peft_model_state_dict(adapted, save_embedding_layers=False)
        _check_complete(base, missing - {name.removeprefix("base_model.model.") for name in own_weights})
        for name, weight in adapted.named_parameters():
            if not merge and ".lora_B." in name:  # PEFT's own `unload` would also drop the adapter's head.
                weight.data.zero_()
        adapted.merge_and_unload()
    except InputError:
        raise
    except (RuntimeError, OSError, ValueError) as error:
        raise InputError(f"{folder}: this adapter does not fit {base}: {first_line(error)}") from error
    if whole_config(folder):  # Its counts and its input truecaser lie in its own folder.
        model.name_or_path = model.config.name_or_path = str(folder)
    return model.requires_grad_().eval()


def load_tokenizer(folder: Path) -> Any:
    """Load the tokenizer in a folder or, for an adapter that holds none, that of its base."""
    from transformers import AutoTokenizer

    if not is_adapter(folder):
        return load_part(AutoTokenizer, folder)
    if whole_config(folder) and (folder / TOKENIZER_CONFIG_FILE).is_file():
        from transformers import AutoConfig

        return load_part(AutoTokenizer, folder, config=AutoConfig.for_model(**read_config(folder)))
    return load_part(AutoTokenizer, adapter_base(folder))


def load_model(name: ModelName, kind: Kind, dtype: str = "float32", subfolder: str = "") -> tuple[Any, Any]:
    """A model with its tokenizer. Their classes depend on the checkpoint."""
    from transformers import AutoConfig, AutoTokenizer

    name = pinned(name)
    folder = Path(locate(name), subfolder)
    if is_adapter(folder):
        return load_adapter(folder, kind, dtype), load_tokenizer(folder)
    if subfolder and folder.is_dir():  # Given `subfolder`, Transformers would still find an adapter in the parent.
        name, subfolder = folder, ""
    check_kind(load_part(AutoConfig, name, subfolder=subfolder).to_dict(), name, kind)
    model, missing = _load_weights(name, dtype=dtype, subfolder=subfolder)
    _check_complete(name, missing)
    return model, load_part(AutoTokenizer, name, subfolder=subfolder)


def piece_limit(model: "PreTrainedModel", tokenizer: "PreTrainedTokenizerBase") -> int:
    """The most pieces that a model reads at once. Many tokenizers do not know it."""
    positions = getattr(model.config, "max_position_embeddings", None) or _USUAL_PIECE_LIMIT
    # RoBERTa's family counts positions from after its padding index.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(table, "padding_idx", None)
    if padding_index is not None:
        positions -= padding_index + 1
    return min(tokenizer.model_max_length, positions)
