"""What a tagger's run adds to the stock `Trainer`."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from torch.utils.data import DataLoader
from transformers import TrainerCallback, TrainerState, TrainingArguments

from ...models.checkpoint_files import INPUT_TRUECASER_FOLDER
from ...models.layers import IGNORED
from ...runtime.identity import Kind
from ...runtime.torch_models import load_model
from ...text.scores import set_scores
from ...text.tags import OUTSIDE, Mention, mentions
from ..runs import moved
from .data import TaggerCollator

logger = logging.getLogger(__name__)

# The smallest first, so that it wins a tie.
_OUTSIDE_SHIFTS = sorted((step / 2 for step in range(-12, 7)), key=abs)


class Calibration(TrainerCallback):
    """Divides the score of every path by a temperature, which changes the probabilities and not the best path."""

    def __init__(self, temperature: float) -> None:
        self.temperature = temperature

    @torch.no_grad()
    def on_train_end(self, args: TrainingArguments, state: TrainerState, *_: object, **parts: Any) -> None:
        for parameter in (*parts["model"].classifier.parameters(), *parts["model"].crf.parameters()):
            parameter /= self.temperature


class Blending(TrainerCallback):
    """Averages the trained weights with those at the start, so that less is forgotten (Wortsman et al. 2022)."""

    def __init__(self, model: torch.nn.Module, start_share: float) -> None:
        self.share = start_share
        self.starts = {name: own.detach().cpu().clone() for name, own in model.named_parameters() if own.requires_grad}

    @torch.no_grad()
    def on_train_end(self, args: TrainingArguments, state: TrainerState, *_: object, **parts: Any) -> None:
        for name, start in self.starts.items():
            trained = parts["model"].get_parameter(name)
            trained.lerp_(start.to(trained), self.share)


class RecallTuning(TrainerCallback):
    """Shifts the score of `O`. A tagger that has learned its training names by heart marks too few new ones."""

    def __init__(self, validation: Dataset, collator: TaggerCollator) -> None:
        self.validation, self.collator = validation, collator

    @torch.no_grad()
    def on_train_end(self, args: TrainingArguments, state: TrainerState, *_: object, **parts: Any) -> None:
        model = parts["model"].eval()
        labels, emissions, golds = model.config.labels, [], []
        rows: Any = sorted(self.validation, key=lambda row: row["length"])
        for batch in DataLoader(rows, args.eval_batch_size, collate_fn=self.collator):
            inputs = moved(batch, model.device)
            gold = inputs.pop("labels").gather(1, inputs["word_pieces"])
            scores = model(**inputs, decode=False).emissions
            for row, count in enumerate((inputs["word_lengths"] > 0).sum(1).tolist()):
                emissions.append(scores[row, :count].cpu().numpy())
                golds.append(gold[row, :count].cpu().numpy())
        decoder, is_outside = model.crf.decoder(), np.array(labels) == OUTSIDE

        def spans(rows: Iterable[np.ndarray]) -> list[set[Mention]]:
            kept = (row[gold != IGNORED] for row, gold in zip(rows, golds, strict=True))
            return [set(mentions([labels[tag] for tag in row])) for row in kept]

        def f1(shift: float) -> float:
            paths = decoder.decode([row + shift * is_outside for row in emissions])
            return set_scores(zip(spans(path for path, _ in paths), wanted, strict=True))["f1"]

        wanted = spans(golds)
        points = {shift: 100 * f1(shift) for shift in _OUTSIDE_SHIFTS}
        best = max(points, key=points.__getitem__)
        logger.info("Shifted the score of O by %.1f: validation F1 %.1f, from %.1f", best, points[best], points[0])
        model.classifier.bias[labels.index(OUTSIDE)] += best


class InputTruecaserSaver(TrainerCallback):
    """Puts the truecaser that test input goes through into every checkpoint, so that each works on its own."""

    def __init__(self, name: str) -> None:
        self.parts = load_model(name, Kind.TRUECASER)

    def _save(self, args: TrainingArguments, folder: str = "") -> None:
        if args.should_save:
            for part in self.parts:
                part.save_pretrained(Path(str(args.output_dir), folder, INPUT_TRUECASER_FOLDER))

    def on_train_begin(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
        self._save(args)

    def on_save(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
        self._save(args, f"checkpoint-{state.global_step}")
