"""Getting runs done, one on each core. Workers share the list through lock files, so any of them may be stopped."""

import json
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from transformers import TrainerCallback, TrainerState, TrainingArguments, set_seed

from hf_truecase.errors import InputError
from hf_truecase.scripting import parse_arguments
from hf_truecase.text.casings import LOWER_CASE
from hf_truecase.training.runs import SavingArguments, train_and_save
from hf_truecase.training.tagger.arguments import TaggerDataArguments, TaggerModelArguments
from hf_truecase.training.tagger.run import build_trainer

from .experiments import RecipeRun, Result, Run, Schedule, TaggerRun, TruecaserRun, read_result, rounded, write_result
from .fitting import Progress, has_stopped_rising
from .taggers import run_tagger
from .truecasers import run_truecaser
from .workspace import Workspace

logger = logging.getLogger(__name__)
_FIELDS_OF_SPLITS = {"train": "train_files", "dev": "validation_files", "test": "test_files"}
_SMOKE_SETTINGS = {"num_train_epochs": 1, "lstm_hidden_size": 8}


class _EpochTimer(TrainerCallback):
    """Keeps each epoch's processor time in the log, which a checkpoint carries across a resume."""

    def on_epoch_begin(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
        self.started = time.process_time()

    def on_epoch_end(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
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


@dataclass
class Worker:
    workspace: Workspace
    results: Path

    def data_of(self, run: Run) -> dict[str, str]:
        sources = self.workspace.sources
        encoders = {name: Path(getattr(sources, name)).name for name in run.encoders}
        return {corpus: sources.digest(corpus) for corpus in run.corpora} | encoders

    def is_finished(self, run: Run) -> bool:
        made_from = self.workspace.settings(run), self.data_of(run)
        if not (path := self.results / f"{run.name}.json").exists():
            return False
        result = read_result(path)
        if (result.settings, result.data) != made_from:
            raise InputError(f"{path}: made with other settings or data; delete it, or name another --results_dir")
        return True

    def work(self, runs: Sequence[Run], threads: int = 1) -> None:
        """First what no other worker has in hand; then what had to wait."""
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)
        if self.workspace.device != "cpu":
            torch.set_float32_matmul_precision("high")
        for waits in (False, True):
            for run in runs:
                with suppress(Timeout), self._lock(run, waits):
                    if not self.is_finished(run):
                        if isinstance(run, TaggerRun) and run.truecaser:
                            self._provide(run.truecaser, waits)
                        self._run(run)

    def _lock(self, run: Run, waits: bool) -> FileLock:
        return FileLock(self.workspace.folder / f"{run.name}.lock", blocking=waits)

    def _provide(self, run: TruecaserRun, waits: bool) -> None:
        """Results are kept in the repository, and weights are not, so a finished run may have to train again."""
        with self._lock(run, waits):
            if not (self.is_finished(run) and (self.workspace.truecaser(run) / "model.safetensors").exists()):
                self._run(run)

    def _run(self, run: Run) -> None:
        logger.info("%s: starting", run.name)
        settings, data = self.workspace.settings(run), self.data_of(run)
        set_seed(run.seed)
        if isinstance(run, RecipeRun):
            progress, scores = run_recipe(run, self.workspace, self.workspace.path(run.name, settings, data))
            stopped = progress.dev_scores[-1] < max(progress.dev_scores[:-1], default=0) + Schedule.min_gain
        else:
            checkpoint = self.workspace.path(f"{run.name}.safetensors", settings, data)
            train: Any = run_truecaser if isinstance(run, TruecaserRun) else run_tagger
            progress, scores = train(run, self.workspace, checkpoint)
            stopped = has_stopped_rising(progress.dev_scores, self.workspace.schedule(settings))
        dev_scores = [round(score, 2) for score in progress.dev_scores]
        if not self.is_finished(run):
            device = "cpu" if self.workspace.device == "cpu" else torch.cuda.get_device_name()
            seconds = round(progress.seconds)
            result = Result(settings, run.seed, data, dev_scores, stopped, seconds, rounded(scores), device)
            write_result(self.results / f"{run.name}.json", result)
        logger.info("%s: finished, %s", run.name, rounded(scores))
