"""What the training runs share: checking options, resuming, scoring and saving."""

import json
import logging
import math
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import Trainer, TrainerCallback, TrainerControl, TrainerState, TrainingArguments, set_seed

from ..errors import InputError
from ..models.checkpoint_files import CONFIG_FILE, MANIFEST_FILE
from ..runtime.onnx_backend import digest
from ..scripting import option
from .lora import has_adapter, save_adapter
from .rows import words_per_row

logger = logging.getLogger(__name__)

MAX_SHARD_SIZE = "40MB"
# On fewer words than this, about a hundred sentences, a score moves by chance alone.
_LEAST_DEV_WORDS = 2000


@dataclass
class SavingArguments:
    """When a run stops, and what it keeps."""

    dev_share: float = option(0.0, "Without validation data, hold out this share of the rows, up to 1,000.")
    patience: int = option(0, "Stop after so many evaluations below the best. Needs --load_best_model_at_end.")
    word_budget: int = option(0, "Shorten the run to about this many words. 0 sets no limit.")
    keep_checkpoints: bool = option(True, "Keep the folders to resume from, once the run has ended.")
    export: bool = option(False, "Add an ONNX export to the model.")
    save_fp16: bool = option(False, "Store the final weights in fp16, in shards of 40 MB. They still load in fp32.")
    card_facts: str | None = option(None, "A JSON file of what the model card cannot know: credits, licences, limits.")

    def __post_init__(self) -> None:
        if not 0 <= self.dev_share < 1:
            raise InputError("dev_share must be at least 0, and below 1")


def start_run(training: TrainingArguments) -> None:
    """Check and adjust the Trainer's options, and seed the run."""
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
    """The batch on `device`."""
    return {name: values.to(device) for name, values in batch.items()}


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


def in_fp16(weights: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Whole numbers stay as they are."""
    halved = dict(weights)
    for name, weight in weights.items():
        if weight.is_floating_point():
            halved[name] = weight.half()
    return halved


def _save(trainer: Trainer, saving: SavingArguments) -> None:
    """Not `trainer.save_model`, which adds a pickle of the arguments."""
    model, folder = trainer.accelerator.unwrap_model(trainer.model), Path(str(trainer.args.output_dir))
    trainer.processing_class.save_pretrained(folder)  # type: ignore[union-attr]
    if has_adapter(model):
        save_adapter(model, folder, saving.save_fp16)
    elif saving.save_fp16:
        model.save_pretrained(folder, state_dict=in_fp16(model.state_dict()), max_shard_size=MAX_SHARD_SIZE)
    else:
        model.save_pretrained(folder)


def store_settings(folder: Path, settings: Mapping[str, object]) -> None:
    """Add fitted numbers to a saved config. An export's graphs do not depend on them, so the export stays valid."""
    config, manifest = folder / CONFIG_FILE, folder / MANIFEST_FILE
    old = config.read_bytes()
    new = (json.dumps(json.loads(old) | settings, indent=2, sort_keys=True) + "\n").encode()
    config.write_bytes(new)
    if manifest.is_file():
        digests = digest(config.name, old).encode(), digest(config.name, new).encode()
        manifest.write_bytes(manifest.read_bytes().replace(*digests))


class Patience(TrainerCallback):
    """Stops a run after so many evaluations below its best one. A tie counts as the new best, as it trained longer."""

    def __init__(self, patience: int) -> None:
        self.patience, self.below_best = patience, 0

    def on_evaluate(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **parts: Any) -> None:
        score = parts["metrics"].get("eval_" + str(args.metric_for_best_model).removeprefix("eval_"))
        if score is None:
            return
        if score == state.best_metric:
            state.best_metric = None  # The Trainer then takes this checkpoint for its best.
        if state.best_metric is None or (score > state.best_metric) == args.greater_is_better:
            self.below_best = 0
        else:
            self.below_best += 1
        control.should_training_stop |= self.below_best >= self.patience


def _keep_to_budget(trainer: Trainer, words: int) -> None:
    training, rows = trainer.args, trainer.train_dataset
    batch = training.train_batch_size * training.gradient_accumulation_steps * training.world_size
    if training.max_steps > 0:
        return
    wanted = words / words_per_row(rows)
    if wanted < len(rows) * training.num_train_epochs:  # type: ignore[arg-type]
        training.max_steps = math.ceil(wanted / batch)
        logger.info("Training on about %s words; --num_train_epochs or --word_budget trains for longer", f"{words:,}")


def train_and_save(
    trainer: Trainer, saving: SavingArguments, held_out: Mapping[str, Any], held_out_words: float | None = None
) -> dict[str, float]:
    """Train, write the model to the output folder, and score it on each named data set.

    Args:
        held_out_words: The size of the dev split, if it was held out of the training data and not given by the user.
    """
    checkpoint = checkpoint_to_resume(trainer.args)
    if checkpoint:
        logger.info("Resuming from %s", checkpoint)
    if saving.word_budget:
        _keep_to_budget(trainer, saving.word_budget)
    if saving.patience:
        if not trainer.args.load_best_model_at_end:
            raise InputError("patience needs load_best_model_at_end, and evaluations to choose by")
        if held_out_words is not None and held_out_words < _LEAST_DEV_WORDS:
            logger.info("The dev split is too small to choose a checkpoint by, so the run keeps its last weights")
            trainer.args.load_best_model_at_end = False
        else:
            trainer.add_callback(Patience(saving.patience))
    folder = Path(str(trainer.args.output_dir))
    earlier = set() if checkpoint else set(folder.glob("checkpoint-*"))
    metrics = trainer.train(resume_from_checkpoint=checkpoint).metrics
    metrics["world_size"] = trainer.args.world_size
    if not checkpoint:  # After a resume, the Trainer's rate counts rows that an earlier process saw.
        metrics["train_words_per_second"] = metrics["train_samples_per_second"] * words_per_row(trainer.train_dataset)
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
