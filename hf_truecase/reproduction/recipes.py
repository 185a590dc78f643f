"""A run of a recipe that goes past the papers, through the training script's own code."""

import json
import time
from pathlib import Path
from typing import Any

from transformers import TrainerCallback, TrainingArguments

from ..scripting import parse_arguments
from ..text.casings import LOWER_CASE
from ..training.runs import SavingArguments, train_and_save
from ..training.tagger_arguments import TaggerDataArguments, TaggerModelArguments
from ..training.tagger_run import build_trainer
from .experiments import RecipeRun
from .fitting import Progress
from .workspace import Workspace

_FIELDS_OF_SPLITS = {"train": "train_files", "dev": "validation_files", "test": "test_files"}
_SMOKE_SETTINGS = {"num_train_epochs": 1, "lstm_hidden_size": 8}


class _EpochTimer(TrainerCallback):
    """Keeps each epoch's processor time in the log, which a checkpoint carries across a resume."""

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.started = time.process_time()

    def on_epoch_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        state.log_history.append({"epoch_seconds": time.process_time() - self.started})


def run_recipe(run: RecipeRun, workspace: Workspace, folder: Path) -> tuple[Progress, dict[str, float]]:
    sources = workspace.sources
    settings = workspace.settings(run) | (_SMOKE_SETTINGS if workspace.is_smoke else {})
    settings |= {field: sources.files(run.corpus, split) for split, field in _FIELDS_OF_SPLITS.items()}
    settings |= {"output_dir": str(folder), "encoder": sources.uncased_encoder}
    settings |= {"use_cpu": workspace.device == "cpu", "disable_tqdm": True}
    folder.mkdir(parents=True, exist_ok=True)
    (recipe := folder / run.recipe).write_text(json.dumps(settings, indent=2), encoding="utf-8")
    classes = TaggerDataArguments, TaggerModelArguments, SavingArguments, TrainingArguments
    data, model, saving, training = parse_arguments(classes, [str(recipe)])
    trainer, held_out = build_trainer(data, model, training)
    trainer.add_callback(_EpochTimer())
    metrics = train_and_save(trainer, saving, {"dev": held_out["eval"], "test": held_out["test"]})
    log = trainer.state.log_history
    dev_scores = [100 * entry["eval_f1"] for entry in log if "eval_f1" in entry]
    progress = Progress(dev_scores, trainer.state.global_step, sum(entry.get("epoch_seconds", 0) for entry in log))
    return progress, {LOWER_CASE: 100 * metrics["test_f1"], "dev": 100 * metrics["dev_f1"]}
