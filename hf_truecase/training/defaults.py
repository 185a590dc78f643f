"""The settings that `train` chooses where a user has not."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from ..runtime.adapters import is_adapter
from ..runtime.checkpoints import DEFAULT_TAGGER, locate
from ..runtime.identity import Kind, kind_of
from .lora import cpu_has_bfloat16

Settings = dict[str, Any]

_ALL = {"export": True, "num_train_epochs": 10, "warmup_steps": 0.05, "weight_decay": 0.01, "logging_steps": 0.1}
# Ten looks at the dev split over a run.
_STOPPING = {"eval_strategy": "steps", "eval_steps": 0.1, "save_strategy": "steps", "save_steps": 0.1}
_STOPPING |= {"load_best_model_at_end": True, "patience": 3, "save_total_limit": 2, "keep_checkpoints": False}
_SCHEDULING = {"eval_strategy", "eval_steps", "save_strategy", "save_steps", "load_best_model_at_end"}
# What keeps a run on a laptop to some minutes, however much text there is.
_CPU_WORDS = {Kind.TRUECASER: 3_000_000, Kind.PUNCTUATOR: 400_000, Kind.TAGGER: 400_000}


def _truecaser(given: Mapping[str, Any]) -> Settings:
    settings: Settings = {
        "per_device_train_batch_size": 32,
        "per_device_eval_batch_size": 64,
        "train_sampling_strategy": "group_by_length",
        "learning_rate": 0.001 if given.get("init_from") else 0.005,
        "dropout": 0.1,
        "unpunctuated": 0.2,
        "unfinished": 0.15,
        "metric_for_best_model": "word_f1",
    }
    if given.get("encoder_type") != "char":
        settings |= {"hidden_starts": 0.45, "piece_embedding_size": 64}
        if not given.get("init_from"):
            settings["max_phrases"] = 500_000
    return settings


def _trains_adapter(given: Mapping[str, Any]) -> bool:
    start = given.get("init_from") or given.get("encoder")
    return bool(given.get("lora_rank") or (start and is_adapter(Path(locate(start)))))


def _starts_afresh(given: Mapping[str, Any]) -> bool:
    return bool(given.get("encoder")) and kind_of(given["encoder"]) != Kind.PUNCTUATOR


def _punctuator(given: Mapping[str, Any]) -> Settings:
    settings: Settings = {"per_device_train_batch_size": 16, "per_device_eval_batch_size": 16}
    if "learning_rate" not in given:
        # A whole model that punctuates already would lose more in its first steps at a higher rate than it gains.
        whole_model_rate = 3e-4 if _starts_afresh(given) else 5e-5
        settings["learning_rate"] = 1e-3 if _trains_adapter(given) else whole_model_rate
    return settings | {"dropout": 0.0, "max_eval_samples": 100, "metric_for_best_model": "f1"}


def _tagger(given: Mapping[str, Any]) -> Settings:
    settings: Settings = {"per_device_train_batch_size": 16, "per_device_eval_batch_size": 32, "dropout": 0.1}
    if "scenario" not in given:
        settings |= {"scenario": "mixed", "casings": ["lower", "lower", "upper", "title"]}
    settings["metric_for_best_model"] = "accuracy" if given.get("task") == "pos" else "f1"
    if not any(map(given.get, ("encoder", "static_vectors", "stock_model"))):
        settings["init_from"] = DEFAULT_TAGGER
    if "learning_rate" not in given:
        settings |= {"learning_rate": 1e-3 if _trains_adapter(given) else 1e-4, "head_learning_rate": 2e-3}
    if not given.get("streaming"):
        settings["train_sampling_strategy"] = "group_by_length"
    return settings


def default_settings(kind: Kind, given: Mapping[str, Any]) -> Settings:
    """A user who sets when to score and save, or how long to train, gets just that."""
    own = {Kind.TRUECASER: _truecaser, Kind.PUNCTUATOR: _punctuator, Kind.TAGGER: _tagger}[kind](given)
    settings = _ALL | own | {"dev_share": 0.0 if given.get("streaming") else 0.1}
    has_dev = given.get("validation_files") or (settings | dict(given))["dev_share"]
    if has_dev and not _SCHEDULING & given.keys():
        settings |= _STOPPING
    elif not given.get("load_best_model_at_end") and not given.get("patience"):
        del settings["metric_for_best_model"]
    is_on_cpu = given.get("use_cpu") or not torch.accelerator.is_available()
    if is_on_cpu and not {"num_train_epochs", "max_steps"} & given.keys():
        settings["word_budget"] = _CPU_WORDS[kind]
    if is_on_cpu and _trains_adapter(given) and cpu_has_bfloat16():
        settings |= {"bf16": True, "use_cpu": True}
    return settings
