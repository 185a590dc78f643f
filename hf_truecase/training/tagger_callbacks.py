"""What a tagger's run adds to the stock `Trainer`."""

from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback

from ..inference.loading import load_truecaser
from ..models.checkpoint_files import INPUT_TRUECASER_FOLDER


class Calibration(TrainerCallback):
    """Divides the score of every path by a temperature, which changes the chances and not the best path."""

    def __init__(self, temperature: float) -> None:
        self.temperature = temperature

    @torch.no_grad()
    def on_train_end(self, args: Any, state: Any, control: Any, model: Any = None, **kwargs: Any) -> None:
        for parameter in (*model.classifier.parameters(), *model.crf.parameters()):
            parameter /= self.temperature


class InputTruecaserSaver(TrainerCallback):
    """Puts the truecaser that test input goes through into every checkpoint, so that each works on its own."""

    def __init__(self, name: str) -> None:
        self.parts = load_truecaser(name)

    def _save(self, args: Any, folder: str = "") -> None:
        if args.should_save:
            for part in self.parts:
                part.save_pretrained(Path(args.output_dir, folder, INPUT_TRUECASER_FOLDER))

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._save(args)

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._save(args, f"checkpoint-{state.global_step}")
