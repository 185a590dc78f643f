"""A truecaser's training run."""

from collections.abc import Callable
from typing import Any

from datasets import Dataset
from transformers import EvalPrediction, Trainer, TrainingArguments

from ..errors import InputError
from ..formats.sentences import Sentence
from ..models.featurisers import RESERVED_IDS
from ..models.layers import IGNORED
from ..models.letter_case import apply_case
from ..models.tokenization_truecaser import TruecaserTokenizer
from .handover import Handover
from .metrics import CharacterF1, WordF1
from .noise import TextNoise
from .runs import SavingArguments, start_run, train_and_save, with_whole_columns
from .truecaser_arguments import TruecaserArguments
from .truecaser_building import build_truecaser
from .truecaser_data import TruecaserCollator, load_passages


def _sample(dataset: Dataset, size: int | None, seed: int) -> Dataset:
    if size is None or size >= len(dataset):
        return dataset
    return dataset.shuffle(seed).select(range(size)).flatten_indices()


def _scorer(characters: str) -> Callable[[EvalPrediction], dict[str, float]]:
    # Any letter can stand for an unknown character: only its case is scored.
    alphabet = "x" * RESERVED_IDS + characters

    def score(outputs: Any) -> dict[str, float]:
        predictions, references = [], []
        for ids, predicted, labels in zip(outputs.inputs, outputs.predictions, outputs.label_ids, strict=True):
            kept = labels != IGNORED
            text = "".join(alphabet[index] for index in ids[kept])
            predictions.append(apply_case(text, predicted[kept]))
            references.append(apply_case(text, labels[kept]))
        return {
            f"{unit}_{name}": value
            for unit, metric in (("char", CharacterF1()), ("word", WordF1()))
            for name, value in metric.compute(predictions=predictions, references=references).items()
        }

    return score


def train_truecaser(
    arguments: TruecaserArguments, noise: TextNoise, saving: SavingArguments, training: TrainingArguments
) -> dict[str, float]:
    if noise.hidden_starts and arguments.encoder_type == "char":
        raise InputError("hidden_starts needs the word encoder's casing counts")
    handover = Handover(training, saving.card_facts, "truecase", arguments.train_files)
    start_run(training)
    training.include_for_metrics = ["inputs"]
    splitting = arguments.language, arguments.max_words, training.seed
    validation = None
    with training.main_process_first():
        passages = load_passages(arguments.train_files, *splitting)
        train = _sample(passages, arguments.max_train_samples, training.seed)
        if arguments.validation_files:
            validation = load_passages(arguments.validation_files, *splitting).remove_columns("fold")
            validation = _sample(validation, arguments.max_eval_samples, training.seed)
    model, (featuriser, *by_fold) = build_truecaser(arguments, passages)
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=with_whole_columns(train),
        eval_dataset=validation,
        data_collator=TruecaserCollator(featuriser, by_fold, noise, arguments.pass_through or 0.0),
        processing_class=TruecaserTokenizer.from_featuriser(featuriser),
        compute_metrics=_scorer(featuriser.characters),
        preprocess_logits_for_metrics=lambda logits, _: logits.argmax(-1),
    )
    metrics = train_and_save(trainer, saving, {"eval": validation})
    handover.finish({"Validation": [Sentence([text], []) for text in validation["text"]]} if validation else {})
    return metrics
