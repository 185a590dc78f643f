"""What the training runs share: checking options, resuming, scoring and saving."""

import copy
import glob
import logging
import math
import os
import shutil
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from datasets import Dataset, Features, IterableDataset
from datasets.exceptions import DatasetGenerationError
from transformers import EarlyStoppingCallback, Trainer, TrainingArguments, set_seed

from ..errors import InputError
from ..scripting import option
from ..version import __version__

logger = logging.getLogger(__name__)

_MAX_SHARD_SIZE = "40MB"
_SAMPLED_ROWS = 5000
_MOST_DEV_ROWS = 1000
_LEAST_TABLE_ROWS = 10_000
_LARGEST_EXACT_MATRIX = 50_000


@dataclass
class SavingArguments:
    """When a run stops, and what it keeps."""

    dev_share: float = option(0.0, "Without validation data, hold out this share of the rows, up to 1,000.")
    patience: int = option(0, "Stop after so many evaluations without a rise. Needs --load_best_model_at_end.")
    word_budget: int = option(0, "Shorten the run to about this many words. 0 sets no limit.")
    keep_checkpoints: bool = option(True, "Keep the folders to resume from, once the run has ended.")
    export: bool = option(False, "Add an ONNX export to the model.")
    save_fp16: bool = option(False, "Store the final weights in fp16, in shards of 40 MB. They still load in fp32.")
    round_weights: bool = option(False, "Round those weights slightly, so that they zip to about half their size.")
    table_rounding: int = option(16, "Round tables of word vectors to this fraction of their spread; 4 zips smaller.")
    card_facts: str | None = option(None, "A JSON file of what the model card cannot know: credits, licences, limits.")

    def __post_init__(self) -> None:
        if not 0 <= self.dev_share < 1:
            raise InputError("dev_share must be at least 0, and below 1")


def start_run(training: TrainingArguments) -> None:
    if training.label_smoothing_factor:
        raise InputError("label_smoothing_factor would replace the model's own loss; leave it at 0")
    # The collators make the model's inputs from columns of text.
    training.remove_unused_columns = False
    training.dataloader_pin_memory &= training.device.type == "cuda"
    # Adam's moments for rare words decay into denormal numbers, on which a CPU is very slow.
    torch.set_flush_denormal(True)
    set_seed(training.seed)
    logger.info("Process %d of %d, on %s", training.process_index + 1, training.world_size, training.device)


def moved(batch: Mapping[str, torch.Tensor], device: torch.device) -> dict[str, torch.Tensor]:
    return {name: values.to(device) for name, values in batch.items()}


def matching_files(pattern: str) -> list[str]:
    """A file's own name wins over reading it as a pattern, as it may hold `[`."""
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern))


def file_stamps(paths: Sequence[str]) -> list[tuple[str, int, int]]:
    """What makes a `datasets` cache stale when a file changes."""
    try:
        return [(os.path.abspath(path), os.stat(path).st_size, os.stat(path).st_mtime_ns) for path in paths]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


def cached_dataset(rows: Callable[..., object], features: Features | None = None, **options: object) -> Dataset:
    """What `rows(**options)` yields, on disk and cached by the options."""
    try:
        # The version is part of the key, as a later release may read a file differently.
        return Dataset.from_generator(rows, features, gen_kwargs=options, version=__version__)
    except DatasetGenerationError as error:
        raise error.__cause__ if isinstance(error.__cause__, InputError) else error from None


class _WholeColumns(Dataset):
    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key)[:] if isinstance(key, str) else super().__getitem__(key)


def with_whole_columns(dataset: Dataset | IterableDataset) -> Dataset | IterableDataset:
    """The Trainer reads `length` a row at a time to group by it, which on a lazy column takes minutes an epoch."""
    if not isinstance(dataset, Dataset):
        return dataset
    whole = copy.copy(dataset)
    whole.__class__ = _WholeColumns
    return whole


def checkpoint_to_resume(training: TrainingArguments) -> str | None:
    """The named checkpoint or, for `last`, the newest one in the output folder that was written whole."""
    named = training.resume_from_checkpoint
    if not named:
        return None
    if str(named).lower() in ("last", "true"):
        states = Path(training.output_dir or ".").glob("checkpoint-*/trainer_state.json")
        whole = [state.parent for state in states if state.read_text().rstrip().endswith("}")]
        return str(max(whole, key=lambda folder: int(folder.name.split("-")[-1]))) if whole else None
    if not Path(named, "trainer_state.json").is_file():
        raise InputError(f"{named}: not a training checkpoint, as it has no trainer_state.json")
    return named


def _words_per_row(dataset: Any) -> float:
    """The mean, from an even sample."""
    if isinstance(dataset, Dataset):
        dataset = dataset.select(range(0, len(dataset), 1 + len(dataset) // _SAMPLED_ROWS))
    rows = islice(dataset, _SAMPLED_ROWS)
    return fmean(len(row["tokens"] if "tokens" in row else row["text"].split()) for row in rows)


def _in_fp16(weight: torch.Tensor, saving: SavingArguments) -> torch.Tensor:
    """Rounding is to a power of two near a sixteenth of a matrix's spread, which leaves its last bits zero."""
    if saving.round_weights and weight.ndim == 2 and weight.numel() > _LARGEST_EXACT_MATRIX:
        step = 2 ** (weight.std() / (saving.table_rounding if len(weight) > _LEAST_TABLE_ROWS else 16)).log2().round()
        weight = (weight / step).round() * step + 0.0  # Adding zero turns -0 into 0.
    return weight.half() if weight.is_floating_point() else weight


def _save(trainer: Trainer, saving: SavingArguments) -> None:
    """Not `trainer.save_model`, which adds a pickle of the arguments."""
    model, folder, storage = trainer.accelerator.unwrap_model(trainer.model), Path(str(trainer.args.output_dir)), {}
    if saving.save_fp16 or saving.round_weights:
        weights = model.state_dict().items()
        halved = {name: _in_fp16(value, saving) for name, value in weights}
        storage = {"state_dict": halved, "max_shard_size": _MAX_SHARD_SIZE}
    trainer.processing_class.save_pretrained(folder)  # type: ignore[union-attr]
    model.save_pretrained(folder, **storage)


def _keep_to_budget(trainer: Trainer, words: int) -> None:
    training, rows = trainer.args, trainer.train_dataset
    batch = training.train_batch_size * training.gradient_accumulation_steps * training.world_size
    if training.max_steps <= 0 and (wanted := words / _words_per_row(rows)) < len(rows) * training.num_train_epochs:  # type: ignore[arg-type]
        training.max_steps = math.ceil(wanted / batch)
        logger.info("Training on about %s words; --num_train_epochs or --word_budget trains for longer", f"{words:,}")


def train_and_save(
    trainer: Trainer, saving: SavingArguments, held_out: Mapping[str, Dataset | None]
) -> dict[str, float]:
    """Train, write the model to the output folder, and score it on each named data set."""
    if checkpoint := checkpoint_to_resume(trainer.args):
        logger.info("Resuming from %s", checkpoint)
    if saving.word_budget:
        _keep_to_budget(trainer, saving.word_budget)
    if saving.patience:
        if not trainer.args.load_best_model_at_end:
            raise InputError("patience needs load_best_model_at_end, and evaluations to choose by")
        trainer.add_callback(EarlyStoppingCallback(saving.patience))
    folder = Path(str(trainer.args.output_dir))
    earlier = set() if checkpoint else set(folder.glob("checkpoint-*"))
    metrics = trainer.train(resume_from_checkpoint=checkpoint).metrics
    metrics["world_size"] = trainer.args.world_size
    if not checkpoint:  # After a resume, the Trainer's rate counts rows that an earlier process saw.
        metrics["train_words_per_second"] = metrics["train_samples_per_second"] * _words_per_row(trainer.train_dataset)
    trainer.log_metrics("train", metrics)
    trainer.save_metrics("train", metrics)
    if trainer.is_world_process_zero():
        _save(trainer, saving)
    for name, dataset in held_out.items():
        if dataset is not None:
            scores = trainer.evaluate(dataset, metric_key_prefix=name)
            trainer.log_metrics(name, scores)
            trainer.save_metrics(name, scores)
            metrics |= scores
    trainer.accelerator.wait_for_everyone()
    if not saving.keep_checkpoints and trainer.is_local_process_zero():
        for own in set(folder.glob("checkpoint-*")) - earlier:
            shutil.rmtree(own, ignore_errors=True)  # Machines that share a disk all try.
    return metrics


@torch.no_grad()
def inherit_weights(model: torch.nn.Module, trained: torch.nn.Module) -> None:
    """Inputs come and go at a layer's last columns. New ones get weights of zero, so they change nothing at first."""
    sources = trained.state_dict()
    for name, weight in model.state_dict().items():
        if name in sources:
            shared = tuple(map(slice, map(min, weight.shape, sources[name].shape)))
            weight.zero_()[shared] = sources[name][shared]


def shared_settings(arguments: object, config: type) -> dict[str, Any]:
    """The options that are settings of the model too."""
    return {name: value for name, value in vars(arguments).items() if name in config.__annotations__}


def label_maps(labels: Sequence[str]) -> dict[str, Any]:
    return {"id2label": dict(enumerate(labels)), "label2id": {label: index for index, label in enumerate(labels)}}


def sample_rows(dataset: Dataset, size: int | None, seed: int) -> Dataset:
    if size is None or size >= len(dataset):
        return dataset
    return dataset.shuffle(seed).select(range(size)).flatten_indices()


def hold_out(dataset: Dataset, share: float) -> tuple[Dataset, Dataset]:
    """The rows to train on, and a dev split. They are dealt by their text, so that no repeat lies in both."""
    column = "tokens" if "tokens" in dataset.column_names else "text"
    keys = np.array([zlib.crc32(repr(text).encode()) for batch in dataset.iter(10_000) for text in batch[column]])
    distinct = np.unique(keys)
    if len(distinct) < 2:
        raise InputError("the data is too small to hold out a dev split; give more, or validation_files")
    is_dev = keys < distinct[np.clip(round(share * len(distinct)), 1, min(_MOST_DEV_ROWS, len(distinct) - 1))]
    train, dev = (dataset.select(np.flatnonzero(rows)).flatten_indices() for rows in (~is_dev, is_dev))
    return train, dev


def check_quotas(words: Sequence[int], files: Sequence[str]) -> None:
    if words and (len(words) != len(files) or min(words) < 1):
        raise InputError(f"train_words needs a number above 0 for each of the {len(files)} train files")


def set_dropout(config: Any, rate: float | None) -> Any:
    """Of each layer of an encoder that has any."""
    if config is not None and rate is not None:
        config.update({name: rate for name, old in vars(config).items() if "dropout" in name and old})
    return config
