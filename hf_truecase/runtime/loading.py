"""Opening a checkpoint on the back end that suits it. The last few that were opened are kept."""

import os
import warnings
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import cast

from ..errors import InputError, require_transformers
from ..languages.lexicon import Lexicon
from ..models.case_counts import CaseCounts
from ..models.checkpoint_files import CASE_COUNTS_FILE, MANIFEST_FILE
from ..models.featurisers import FEATURISER_FILE
from ..storage.reading import read_json_object
from .checkpoints import ModelName, locate, pinned, weight_stamps
from .classifiers import TokenClassifier
from .identity import COUNTS_FROM, PUNCTUATION_SETTINGS, Kind, check_kind, identity_of, read_config
from .onnx_backend import UnusableExport, open_export
from .truecasers import CaseModel


@lru_cache(maxsize=6)
def _open(
    name: str, kind: Kind, backend: str | None, device: str, subfolder: str, stamps: object
) -> CaseModel | TokenClassifier:
    """By default ONNX Runtime on a CPU, if the checkpoint has an export that matches its weights; else torch."""
    if backend not in (None, "onnx", "torch"):
        raise InputError(f"backend must be onnx or torch, not {backend!r}")
    if backend == "onnx" and device != "cpu":
        raise InputError(f"the onnx back end runs on a CPU; {device} needs the torch one")
    fault, folder = None, Path(locate(name), subfolder)
    if backend != "torch" and device == "cpu" and (folder / MANIFEST_FILE).is_file():
        try:
            return open_export(folder, name, kind)
        except UnusableExport as error:
            fault = f"{name}: its export is not used, as {error}; run hf-truecase export again"
    if backend == "onnx":
        raise InputError(fault or f"{name}: has no ONNX export; make one with hf-truecase export")
    require_transformers(f"{fault or name}: running it without an ONNX export")
    from .torch_backend import open_with_torch

    model = open_with_torch(name, kind, device, subfolder)
    if fault:
        warnings.warn(fault, stacklevel=2)
    return model


def open_truecaser(name: ModelName, backend: str | None = None, device: str = "cpu", subfolder: str = "") -> CaseModel:
    """`subfolder` is for the one that a tagger keeps beside it."""
    name = pinned(name)
    return cast(CaseModel, _open(os.fspath(name), Kind.TRUECASER, backend, str(device), subfolder, weight_stamps(name)))


def open_classifier(name: ModelName, kind: Kind, backend: str | None = None, device: str = "cpu") -> TokenClassifier:
    """A tagger or a punctuator."""
    name = pinned(name)
    return cast(TokenClassifier, _open(os.fspath(name), kind, backend, str(device), "", weight_stamps(name)))


def _read_counts(name: str, file: str, key: str | None = None) -> CaseCounts:
    stored = read_json_object(Path(locate(name), file))
    try:
        return CaseCounts.from_dict(stored[key] if key else stored)
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{name}: cannot load this checkpoint: {file} is damaged") from None


@lru_cache(maxsize=2)
def _open_lexicon(name: str, stamps: object) -> Lexicon:
    config = read_config(name)
    check_kind(config, name, Kind.TRUECASER)
    read_counts = cache(partial(_read_counts, name, FEATURISER_FILE, "counts"))
    return Lexicon(identity_of(config, name, read_counts).language, read_counts)


def open_lexicon(name: ModelName) -> Lexicon:
    """A truecaser's counts, which need no back end."""
    name = pinned(name)
    return _open_lexicon(os.fspath(name), weight_stamps(name))


@lru_cache(maxsize=8)
def _open_head_lexicon(name: str, language: str | None, stamps: object) -> Lexicon:
    file = CASE_COUNTS_FILE.format(language=language)
    if name:
        name = (read_config(name).get(PUNCTUATION_SETTINGS) or {}).get(COUNTS_FROM, name)
    if not (name and Path(locate(name), file).is_file()):
        return Lexicon(language, CaseCounts)
    return Lexicon(language, partial(_read_counts, name, file))


def open_head_lexicon(name: str, language: str | None) -> Lexicon:
    """The counts beside a punctuator that gives case. They are empty where it has none for the language."""
    folder = os.fspath(pinned(name)) if name else ""  # A model that was built in memory has no name.
    return _open_head_lexicon(folder, language, weight_stamps(folder) if folder else ())
