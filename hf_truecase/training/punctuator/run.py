"""A punctuator's training run. The model is a stock token classifier."""

from dataclasses import MISSING, dataclass
from typing import Any

import torch
from datasets import Dataset
from transformers import (
    AutoConfig,
    AutoModelForTokenClassification,
    AutoTokenizer,
    EvalPrediction,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from ...corpora.transcripts import Transcript, read_transcripts
from ...errors import InputError
from ...languages.codes import ENGLISH, is_english
from ...models.checkpoint_files import FORMAT_VERSION
from ...models.layers import IGNORED
from ...runtime.checkpoints import DEFAULT_PUNCTUATOR, MULTILINGUAL_PUNCTUATOR
from ...runtime.identity import PUNCTUATION_SETTINGS, Kind, has_case_head, state_identity
from ...runtime.torch_backend import torch_classifier
from ...runtime.torch_models import load_part, piece_limit
from ...scripting import option
from ...tasks.case_evidence import JOINS_TRUECASER
from ...tasks.run_scores import RunScorer
from ...text.marks import MARK_LABELS, NO_MARK
from ...text.scores import set_scores
from ..initialising import label_maps, set_dropout
from ..optimisers import make_optimiser
from ..publishing import CardAndUpload
from ..rows import check_quotas, hold_out, language_of_files, sample_rows
from ..runs import SavingArguments, start_run, train_and_save
from .data import PunctuatorCollator, load_passages
from .noise import SpeechNoise
from .pauses import fit_pause_weights


@dataclass
class PunctuatorArguments:
    """The data and the model of a punctuator's run."""

    train_files: list[str] = option(MISSING, "Punctuated text, with a paragraph or a speaker's turn on each line.")
    train_words: list[int] = option([], "Words to draw from each file, which may be more than it has. Default: all.")
    validation_files: list[str] = option([], "Held-out text in the same form.")
    max_eval_samples: int | None = option(None, "Score this many passages of it while training.")
    timed_files: list[str] = option([], "Held-out words with marks and times, to fit the weight of pauses on.")
    encoder: str | None = option(
        None, "A BERT-family model, or a punctuator to go on from. Default: the bundled one for the language."
    )
    language: str | None = option(None, "The text's language, such as en. Default: detected.")
    max_length: int = option(128, "The most pieces in a passage.")
    dropout: float | None = option(None, "The encoder's dropout. 0 is quicker, and suits text that is seen only once.")
    muon: bool = option(False, "Train the weight matrices with Muon, which needs torch 2.9 or later.")
    mark_biases: list[float] = option([0.0] * 3, "In use, these are added to the scores of `,` `.` and `?`.")

    def __post_init__(self) -> None:
        check_quotas(self.train_words, self.train_files)
        if len(self.mark_biases) != len(MARK_LABELS) - 1:
            raise InputError("mark_biases needs three numbers: for a comma, a full stop and a question mark")


class _PauseFitting(TrainerCallback):
    def __init__(self, transcripts: list[Transcript]) -> None:
        self.transcripts = transcripts

    def on_train_end(self, *_: object, **parts: Any) -> None:
        model = parts["model"].eval()
        scorer = RunScorer(torch_classifier(model, parts["processing_class"]))
        getattr(model.config, PUNCTUATION_SETTINGS)["pause_weights"] = fit_pause_weights(scorer, self.transcripts)


def _score(outputs: EvalPrediction) -> dict[str, float]:
    is_scored = outputs.label_ids != IGNORED
    sides = (labels[is_scored].tolist() for labels in (outputs.predictions, outputs.label_ids))
    predicted, gold = ({(at, mark) for at, mark in enumerate(marks) if mark != NO_MARK} for marks in sides)
    return set_scores([(predicted, gold)])


def _keep_marks_head(model: Any) -> None:
    """Its other heads would go stale, as only marks are trained."""
    for weight in model.classifier.parameters():
        weight.data = weight.data[: len(MARK_LABELS)].clone()
    model.classifier.out_features = model.num_labels = len(MARK_LABELS)
    model.config.update(label_maps(MARK_LABELS))
    for name in ("case_weights", "case_biases", JOINS_TRUECASER):
        getattr(model.config, PUNCTUATION_SETTINGS, {}).pop(name, None)


def _build(arguments: PunctuatorArguments, training: TrainingArguments, language: str | None) -> tuple[Any, Any]:
    encoder = arguments.encoder or (DEFAULT_PUNCTUATOR if is_english(language or ENGLISH) else MULTILINGUAL_PUNCTUATOR)
    stored = load_part(AutoConfig, encoder)
    has_more_heads = has_case_head(stored.to_dict(), encoder)
    config = stored if has_more_heads else load_part(AutoConfig, encoder, **label_maps(MARK_LABELS))
    config = set_dropout(config, arguments.dropout)
    # On a CPU, the plain attention's backward pass is the quicker.
    options = {"attn_implementation": "eager"} if training.device.type == "cpu" else {}
    model = load_part(
        AutoModelForTokenClassification,
        encoder,
        config=config,
        dtype=torch.float32,
        ignore_mismatched_sizes=True,
        **options,
    )
    if has_more_heads:
        _keep_marks_head(model)
    settings = {"format_version": FORMAT_VERSION, "mark_biases": arguments.mark_biases}
    setattr(model.config, PUNCTUATION_SETTINGS, getattr(config, PUNCTUATION_SETTINGS, {}) | settings)
    state_identity(model.config, Kind.PUNCTUATOR, language)
    tokenizer = load_part(AutoTokenizer, encoder, add_prefix_space=True)
    tokenizer.model_max_length = piece_limit(model, tokenizer)
    return model, tokenizer


def train_punctuator(
    arguments: PunctuatorArguments, noise: SpeechNoise, saving: SavingArguments, training: TrainingArguments
) -> dict[str, float]:
    """Train, save and score it. Gives the scores."""
    card_and_upload = CardAndUpload(training, saving, "punctuation", arguments.train_files)
    start_run(training)
    timed, held_out = (
        [text for path in paths for text in read_transcripts(path)]
        for paths in (arguments.timed_files, arguments.validation_files)
    )
    language = arguments.language or language_of_files(arguments.train_files)
    model, tokenizer = _build(arguments, training, language)
    length = min(arguments.max_length, tokenizer.model_max_length)
    validation: Dataset | None = None
    with training.main_process_first():
        train = load_passages(arguments.train_files, arguments.train_words, length, training.seed)
        if arguments.validation_files:
            passages = load_passages(arguments.validation_files, (), length, training.seed).select_columns("text")
            validation = sample_rows(passages, arguments.max_eval_samples, training.seed)
        elif saving.dev_share:
            train, passages = hold_out(train, saving.dev_share)
            validation = sample_rows(passages.select_columns("text"), arguments.max_eval_samples, training.seed)
            held_out = list(map(Transcript.from_text, validation["text"]))
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=train,
        eval_dataset=validation,
        data_collator=PunctuatorCollator(tokenizer, noise, length, packs=model.config.model_type == "bert"),
        processing_class=tokenizer,
        compute_metrics=_score,
        preprocess_logits_for_metrics=lambda logits, _: logits.argmax(-1),
        optimizers=(make_optimiser(model, training, arguments.muon), None),
        callbacks=[_PauseFitting(timed)] if timed else None,
    )
    metrics = train_and_save(trainer, saving, {"eval": validation})
    card_and_upload.finish({"Validation": held_out} if held_out else {})
    return metrics
