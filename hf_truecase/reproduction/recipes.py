"""A run of a recipe that goes past the papers, through the training script's own code."""

import time
from pathlib import Path

from transformers import TrainingArguments

from ..scripting import parse_arguments
from ..text.casings import LOWER_CASE
from ..training.runs import SavingArguments, train_and_save
from ..training.tagger_arguments import TaggerDataArguments, TaggerModelArguments
from ..training.tagger_run import build_trainer
from .experiments import RecipeRun
from .fitting import Progress
from .workspace import Workspace

_FLAGS_OF_SPLITS = {"train": "--train_files", "dev": "--validation_files", "test": "--test_files"}
_SMOKE_FLAGS = ["--num_train_epochs", "1", "--frozen_layers", "0", "--lstm_hidden_size", "8"]


def run_recipe(run: RecipeRun, workspace: Workspace, folder: Path) -> tuple[Progress, dict[str, float]]:
    sources, started = workspace.sources, time.process_time()
    flags = [workspace.recipe(run), "--output_dir", str(folder), "--encoder", sources.uncased_encoder]
    flags += ["--seed", str(run.seed), "--disable_tqdm", "true", *(_SMOKE_FLAGS if workspace.is_smoke else [])]
    for split, flag in _FLAGS_OF_SPLITS.items():
        flags += [flag, *sources.files(run.corpus, split)]
    classes = TaggerDataArguments, TaggerModelArguments, SavingArguments, TrainingArguments
    data, model, saving, training = parse_arguments(classes, flags)
    trainer, held_out = build_trainer(data, model, training)
    metrics = train_and_save(trainer, saving, {"dev": held_out["eval"], "test": held_out["test"]})
    dev_scores = [100 * entry["eval_f1"] for entry in trainer.state.log_history if "eval_f1" in entry]
    scores = {LOWER_CASE: 100 * metrics["test_f1"], "dev": 100 * metrics["dev_f1"]}
    return Progress(dev_scores, trainer.state.global_step, time.process_time() - started), scores
