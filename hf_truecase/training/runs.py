"""What the training runs share: checking options, resuming, scoring and saving."""

import copy
import glob
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from datasets import Dataset, Features, IterableDataset
from datasets.exceptions import DatasetGenerationError
from transformers import Trainer, TrainingArguments, set_seed

from ..errors import InputError
from ..scripting import option
from ..version import __version__

logger = logging.getLogger(__name__)

_MAX_SHARD_SIZE = "40MB"
_SAMPLED_ROWS = 5000
_LARGEST_EXACT_MATRIX = 50_000


@dataclass
class SavingArguments:
    save_fp16: bool = option(False, "Store the final weights in fp16, in shards of 40 MB. They still load in fp32.")
    round_weights: bool = option(False, "Round those weights slightly, so that they zip to about half their size.")
    card_facts: str | None = option(None, "A JSON file of what the model card cannot know: credits, licences, limits.")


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


def _in_fp16(weight: torch.Tensor, rounds: bool) -> torch.Tensor:
    """Rounding is to a power of two near a sixteenth of a matrix's spread, which leaves its last bits zero."""
    if rounds and weight.ndim == 2 and weight.numel() > _LARGEST_EXACT_MATRIX:
        step = 2 ** (weight.std() / 16).log2().round()
        weight = (weight / step).round() * step + 0.0  # Adding zero turns -0 into 0.
    return weight.half() if weight.is_floating_point() else weight


def _save(trainer: Trainer, saving: SavingArguments) -> None:
    """Not `trainer.save_model`, which adds a pickle of the arguments."""
    model, folder, storage = trainer.accelerator.unwrap_model(trainer.model), Path(str(trainer.args.output_dir)), {}
    if saving.save_fp16 or saving.round_weights:
        weights = model.state_dict().items()
        halved = {name: _in_fp16(value, saving.round_weights) for name, value in weights}
        storage = {"state_dict": halved, "max_shard_size": _MAX_SHARD_SIZE}
    trainer.processing_class.save_pretrained(folder)  # type: ignore[union-attr]
    model.save_pretrained(folder, **storage)


def train_and_save(
    trainer: Trainer, saving: SavingArguments, held_out: Mapping[str, Dataset | None]
) -> dict[str, float]:
    """Train, write the model to the output folder, and score it on each named data set."""
    if checkpoint := checkpoint_to_resume(trainer.args):
        logger.info("Resuming from %s", checkpoint)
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
