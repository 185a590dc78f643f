"""A truecaser's training run."""

from collections.abc import Callable
from typing import Any

from transformers import EvalPrediction, Trainer, TrainingArguments

from ...corpora.sentences import Sentence
from ...errors import InputError
from ...languages.codes import ENGLISH
from ...models.featurisers import RESERVED_IDS
from ...models.layers import IGNORED
from ...models.letter_case import apply_case
from ...models.tokenization_truecaser import TruecaserTokenizer
from ...text.scores import character_scores, word_scores
from ..optimisers import make_optimiser
from ..publishing import CardAndUpload
from ..rows import hold_out, sample_rows, with_whole_columns
from ..runs import SavingArguments, start_run, train_and_save
from .building import TruecaserArguments, build_truecaser
from .data import TextNoise, TruecaserCollator, draw_passages, load_passages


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
        units = {"char": character_scores(predictions, references), "word": word_scores(predictions, references)}
        return {f"{unit}_{name}": value for unit, scores in units.items() for name, value in scores.items()}

    return score


def train_truecaser(
    arguments: TruecaserArguments, noise: TextNoise, saving: SavingArguments, training: TrainingArguments
) -> dict[str, float]:
    """Train, save and score it. Gives the scores."""
    if noise.hidden_starts and arguments.encoder_type == "char":
        raise InputError("hidden_starts needs the word encoder's casing counts")
    card_and_upload = CardAndUpload(training, saving, "truecase", arguments.train_files)
    start_run(training)
    training.include_for_metrics = ["inputs"]
    splitting = arguments.language or ENGLISH, arguments.max_words, training.seed
    validation = None
    with training.main_process_first():
        passages = load_passages(arguments.train_files, *splitting)
        if saving.dev_share and not arguments.validation_files:
            passages, validation = hold_out(passages, saving.dev_share)
        train = draw_passages(passages, arguments.train_words, training.seed) if arguments.train_words else passages
        train = sample_rows(train, arguments.max_train_samples, training.seed)
        if arguments.validation_files:
            validation = load_passages(arguments.validation_files, *splitting)
        if validation is not None:
            validation = sample_rows(validation.remove_columns("fold"), arguments.max_eval_samples, training.seed)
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
        optimizers=(make_optimiser(model, training, arguments.muon), None),
    )
    metrics = train_and_save(trainer, saving, {"eval": validation})
    card_and_upload.finish({"Validation": [Sentence([text], []) for text in validation["text"]]} if validation else {})
    return metrics
