"""An encoder's training run."""

from dataclasses import MISSING, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer, EvalPrediction, Trainer, TrainingArguments

from hf_truecase.errors import InputError
from hf_truecase.runtime.classifiers import piece_tokenizer
from hf_truecase.scripting import option
from hf_truecase.training.optimisers import make_optimiser
from hf_truecase.training.runs import checkpoint_to_resume, start_run

from .corpus import read_sources, source_weights
from .counting import PIECE_FEATURES_FILE, read_case_counts
from .heads import CLASSES
from .labels import RAW_WITHOUT_NOISE, Noise
from .model import Encoder, allowed_classes
from .rows import Rows
from .vocabulary import PIECE_VECTORS_FILE


@dataclass
class EncoderArguments:
    """The data and the model of an encoder's run."""

    encoder: str = option(MISSING, "The model to start from: a BERT, or what `start` writes.")
    text_dir: str = option(MISSING, "Has the folders train and dev, as `gather` writes them.")
    counts_dir: str = option(MISSING, "As `count` writes it.")
    heads: list[str] = option(MISSING, "Each head with its weight in the loss, as in marks=2.")
    mix: list[str] = option([], "Sources to draw more or less often than by their size, as in *news=3.")
    row_length: int = option(128, "The pieces in a row.")
    dev_rows: int = option(100, "How many rows of the dev text to score.")
    head_learning_rate: float | None = option(None, "For the new layers. Default: that of the rest.")
    muon: bool = option(False, "Train the weight matrices with Muon.")
    dropout: float = option(0.0, "0 is quicker, and suits text that is seen only once.")


def _numbers_by_name(pairs: list[str]) -> dict[str, float]:
    try:
        return {name: float(number) for name, number in (pair.split("=") for pair in pairs)}
    except ValueError:
        raise InputError(f"expected NAME=NUMBER, but got {' '.join(pairs)}") from None


def _scores(model: Encoder, outputs: EvalPrediction) -> dict[str, float]:
    """Each head's F1, with its first class as the negative. For watching a run: the product gives final figures."""
    scores = {}
    for column, (head, logits) in enumerate(model.by_head(torch.as_tensor(outputs.predictions)).items()):
        labels = torch.as_tensor(outputs.label_ids)[..., column]
        best, allowed = logits[labels > 0].argmax(-1), allowed_classes(labels[labels > 0], len(CLASSES[head]))
        is_right, is_positive = allowed[torch.arange(len(best)), best], ~allowed[:, 0]
        answered = (best > 0) & (is_positive | ~is_right)
        scores[head] = float(2 * (is_right & is_positive).sum() / (is_positive.sum() + answered.sum()).clamp(min=1))
    return scores


def _features(arguments: EncoderArguments) -> torch.Tensor:
    """Each piece's counted features, and the pretrained vector that a new encoder comes with."""
    tables = [np.load(Path(arguments.counts_dir, PIECE_FEATURES_FILE))]
    if Path(arguments.encoder, PIECE_VECTORS_FILE).is_file():
        tables.append(np.load(Path(arguments.encoder, PIECE_VECTORS_FILE)))
    return torch.from_numpy(np.hstack(tables))


def _optimiser(model: Encoder, arguments: EncoderArguments, training: TrainingArguments) -> Any:
    optimiser = make_optimiser(model, training, arguments.muon, arguments.head_learning_rate, model.model.base_model)
    for group in optimiser.param_groups if optimiser and arguments.muon else ():
        if not group["muon"]:  # A larger epsilon keeps one sighting of a rare piece from moving its vector far.
            group.update(betas=(training.adam_beta1, training.adam_beta2), eps=training.adam_epsilon)
    return optimiser


def train_encoder(arguments: EncoderArguments, noise: Noise, training: TrainingArguments) -> None:
    """Train for `max_steps`, and save a stock token classifier whose labels are those of each head in turn."""
    start_run(training)
    heads = _numbers_by_name(arguments.heads)
    model = Encoder(arguments.encoder, heads, _features(arguments), arguments.dropout)
    tokenizer = AutoTokenizer.from_pretrained(arguments.encoder)

    train, dev = (read_sources(Path(arguments.text_dir) / use) for use in ("train", "dev"))
    rows = partial(
        Rows,
        case_counts=read_case_counts(arguments.counts_dir, {source.language for source in train}),
        tokenizer=piece_tokenizer(tokenizer.backend_tokenizer.to_str(), tokenizer.model_max_length),
        heads=list(heads),
        row_length=arguments.row_length,
    )
    count = training.max_steps * training.train_batch_size * training.gradient_accumulation_steps * training.world_size
    weights = source_weights(train, _numbers_by_name(arguments.mix))
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=rows(train, weights, noise=noise, count=count, seed=training.seed),
        eval_dataset=rows(dev, source_weights(dev, {}), noise=RAW_WITHOUT_NOISE, count=arguments.dev_rows, seed=0),
        compute_metrics=partial(_scores, model),
        optimizers=(_optimiser(model, arguments, training), None),
    )
    trainer.train(resume_from_checkpoint=checkpoint_to_resume(training))
    trainer.save_metrics("eval", trainer.evaluate())
    if trainer.is_world_process_zero():
        model.as_stock_model().save_pretrained(training.output_dir)
        tokenizer.save_pretrained(str(training.output_dir))
