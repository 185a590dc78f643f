"""A tagger's training run."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import torch
from datasets import Dataset, Features, Value
from transformers import Trainer, TrainingArguments

from ...corpora.sentences import Selection, Sentence
from ...errors import InputError
from ...models.configuration_bert_with_truecaser import WITH_CASE_LOSS
from ...models.layers import IGNORED
from ...models.letter_case import apply_case
from ...runtime.identity import Kind, state_identity
from ...text.casings import LOWER_CASE, TEST_CASINGS, TRUECASED
from ...text.tags import OUTSIDE
from ..augmentation import augment_casing, training_draws
from ..initialising import encoder_of, freeze_lowest_layers
from ..lora import with_adapter
from ..metrics import CharacterF1, SpanF1
from ..optimisers import make_optimiser
from ..publishing import CardAndUpload
from ..rows import hold_out, language_of_rows, with_whole_columns
from ..runs import SavingArguments, start_run, train_and_save
from ..truecaser.data import common_characters
from .arguments import TaggerDataArguments, TaggerModelArguments
from .building import build_stock_tagger, build_tagger, continue_tagger
from .callbacks import Blending, Calibration, InputTruecaserSaver, RecallTuning
from .data import Split, TaggerCollator, cut_to_length, entity_types, label_list, load_files, load_named, tags_by_source
from .old_types import label_old_types, starting_tagger, type_table
from .swapping import with_swapped_names

_SENTENCES_FOR_CHARACTERS = 100_000
_SHUFFLE_BUFFER = 10_000


def _load_splits(data: TaggerDataArguments) -> dict[str, Split]:
    """The train split, and `eval` and `test` where there are such."""
    selection = Selection(data.task, data.text_column, data.tag_column, tuple(data.labels))
    splits = {}
    if data.dataset_name:
        named = load_named(data.dataset_name, data.dataset_config_name, data.streaming, selection)
        if "train" not in named:
            raise InputError(f"{data.dataset_name}: has no train split, only {', '.join(named)}")
        splits["train"] = named["train"]
        for name, split in (("eval", "dev"), ("eval", "validation"), ("test", "test")):
            if split in named:
                splits[name] = Dataset.from_list(list(named[split])) if data.streaming else named[split]
    for name, files in (("train", data.train_files), ("eval", data.validation_files), ("test", data.test_files)):
        if files:
            splits[name] = load_files(files, selection, data.context_words)
    return splits


def _marked_tags(data: TaggerDataArguments, splits: dict[str, Split]) -> tuple[list[str], dict[int, list[str]]]:
    """Return all labels that the data marks, and those that each source of the train split marks."""
    if data.streaming and data.labels:
        by_source = {0: set(data.labels)}
    else:
        by_source = tags_by_source(splits["train"])
    tags = set(data.labels).union(*by_source.values())
    for name in splits.keys() - {"train"}:
        tags = tags.union(*tags_by_source(splits[name]).values())
    labels = label_list(tags, data.task)
    if len(labels) < 2:
        raise InputError(f"the data has no tag but {labels[0]}, so there is nothing to learn")
    # A file with no entity at all is a set of negative examples.
    return labels, {
        source: label_list(own, data.task) if own != {OUTSIDE} else [*labels] for source, own in by_source.items()
    }


def _masked_tags(labels: Sequence[str], tags_by_source: dict[int, list[str]]) -> dict[int, list[bool]]:
    """Say for each source which labels its `O` words may have too, as only other sources mark them."""
    marked = {tag for own in tags_by_source.values() for tag in own}
    masked = {source: [tag in marked and tag not in own for tag in labels] for source, own in tags_by_source.items()}
    return masked if any(map(any, masked.values())) else {}


def _number_rows(batch: object, indices: list[int], copies: int, size: int | None) -> dict[str, list[int]]:
    """Each row's number in the source, and its copy. Copies follow each other; in a stream they take turns."""
    numbers: dict[str, list[int]] = {"copy": [], "row": []}
    for index in indices:
        if size:
            copy, row = divmod(index, size)
        else:
            row, copy = divmod(index, copies)
        numbers["copy"].append(copy)
        numbers["row"].append(row)
    return numbers


def _apply_scenario(data: TaggerDataArguments, dataset: Split, is_train: bool, seed: int) -> Split:
    options: Any = {"casings": data.casings, "ratio": data.ratio, "seed": seed, "truecaser": data.input_truecaser}
    recased = augment_casing(dataset, data.scenario, test=not is_train, **options)
    if not is_train:
        return recased
    copies = len(training_draws(data.scenario, data.casings, data.ratio, seed)) or 1
    numbering = {"copies": copies, "size": None if data.streaming else len(dataset)}
    features = Features({**recased.features, "copy": Value("int32"), "row": Value("int64")})
    numbered = recased.map(_number_rows, batched=True, with_indices=True, fn_kwargs=numbering, features=features)
    return numbered.shuffle(seed, buffer_size=_SHUFFLE_BUFFER) if data.streaming else numbered


def _best_choices(outputs: torch.Tensor | tuple[torch.Tensor, ...], _: object) -> Any:
    if isinstance(outputs, tuple):
        return tuple(part.argmax(-1) for part in outputs)
    return outputs.argmax(-1)


def _tag_scores(predicted: np.ndarray, gold: np.ndarray, labels: Sequence[str], task: str) -> dict[str, float]:
    is_scored = gold != IGNORED
    if task == "pos":
        return {"accuracy": float((predicted == gold)[is_scored].mean())}
    names, predictions, references = np.array(labels), [], []
    for predicted_row, gold_row, kept in zip(predicted, gold, is_scored, strict=True):
        predictions.append(names[predicted_row[kept]].tolist())
        references.append(names[gold_row[kept]].tolist())
    return SpanF1().compute(predictions=predictions, references=references)


def _character_f1(predicted: np.ndarray, gold: np.ndarray) -> float:
    """`gold` is 0 for padding, 1 for lower case and 2 for a capital."""
    is_char = gold > 0
    letters = "x" * np.count_nonzero(is_char)
    guess, truth = apply_case(letters, predicted[is_char]), apply_case(letters, gold[is_char] - 1)
    return CharacterF1().compute(predictions=[guess], references=[truth])["f1"]


@dataclass
class _Scorer:
    """Scores only the `marked` labels, as the data cannot say whether an entity of another type is right."""

    labels: Sequence[str]
    marked: Sequence[str]
    task: str

    def __call__(self, outputs: Any) -> dict[str, float]:
        labels = self.labels
        if self.task == "ner":
            labels = [label if label in self.marked else OUTSIDE for label in labels]
        if not isinstance(outputs.label_ids, tuple):
            return _tag_scores(outputs.predictions, outputs.label_ids, labels, self.task)
        (predicted, predicted_case), (gold, gold_case) = outputs.predictions, outputs.label_ids
        return _tag_scores(predicted, gold, labels, self.task) | {"char_f1": _character_f1(predicted_case, gold_case)}


def build_trainer(
    data: TaggerDataArguments, arguments: TaggerModelArguments, training: TrainingArguments, dev_share: float = 0.0
) -> tuple[Trainer, dict[str, Split]]:
    """A stock `Trainer` that is ready to run, and the held-out splits."""
    start_run(training)
    if data.streaming and training.max_steps <= 0:
        raise InputError("streaming needs max_steps, as a stream has no length")
    draws = training_draws(data.scenario, data.casings, data.ratio, training.seed)
    test_casing = TEST_CASINGS[data.scenario]
    with training.main_process_first():
        splits = _load_splits(data)
        marked, labels_by_source = _marked_tags(data, splits)
        language = data.language or language_of_rows(splits["train"])
        if dev_share and "eval" not in splits:
            if data.streaming:
                raise InputError("a stream cannot give a dev split; leave dev_share at 0, or give validation_files")
            splits["train"], splits["eval"] = hold_out(splits["train"], dev_share)
        labels, start = marked, starting_tagger(arguments) if data.task == "ner" else None
        if start:
            splits["train"] = label_old_types(splits["train"], start, labels_by_source)
            labels = label_list(chain(marked, *labels_by_source.values()), data.task)
        if data.swapped_types:
            splits["train"] = with_swapped_names(splits["train"], data.swapped_types, training.seed)
        if arguments.init_from:
            model, tokenizer = continue_tagger(arguments, labels)
            labels = model.config.labels
            tokenizer.init_kwargs["lowercase"] = test_casing == LOWER_CASE
        elif arguments.stock_model:
            model, tokenizer = build_stock_tagger(arguments, labels, test_casing == LOWER_CASE)
        else:
            sample = islice(splits["train"], _SENTENCES_FOR_CHARACTERS)
            characters = common_characters("".join(row["tokens"]) for row in sample)
            model, tokenizer = build_tagger(arguments, labels, characters, test_casing == LOWER_CASE)
        splits = {
            name: _apply_scenario(data, cut_to_length(split, tokenizer, data.task), name == "train", training.seed)
            for name, split in splits.items()
        }
    model.config.casing_scenario = data.scenario
    state_identity(model.config, Kind.TAGGER, language)
    if arguments.frozen_layers:
        freeze_lowest_layers(encoder_of(model), arguments.frozen_layers)
    if arguments.tune_recall and (data.task != "ner" or "eval" not in splits):
        raise InputError("tune_recall is for the task ner, and needs validation data")

    has_case_loss = getattr(model.config, "case_vectors", None) in WITH_CASE_LOSS
    training.label_names = ["labels", "true_case"] if has_case_loss else ["labels"]
    if has_case_loss:  # Its case vectors are scored too.
        unscored = model.config.keys_to_ignore_at_inference
        model.config.keys_to_ignore_at_inference = [name for name in unscored if name != "case_vectors"]
    # Workers that outlive an epoch would keep the collator's old epoch number.
    training.dataloader_persistent_workers &= not data.redraw_each_epoch
    if data.streaming:  # Batches differ in width, so one process cannot read and deal them for all.
        training.accelerator_config.dispatch_batches = False  # type: ignore[union-attr]
    can_mask = data.task == "ner" and not arguments.stock_model  # It takes a CRF.
    open_tags = _masked_tags(labels, labels_by_source) if can_mask else {}
    redraws = draws if data.redraw_each_epoch else ()
    collator = TaggerCollator(tokenizer, model.config.label2id, open_tags, redraws, open_handles=data.open_handles)
    encoder = encoder_of(model)
    if encoder and training.device.type == "cpu":  # There, the plain attention's backward pass is the quicker.
        encoder.set_attn_implementation("eager")
    start_name = arguments.init_from or arguments.encoder or ""
    model = with_adapter(model, start_name, arguments.lora_rank, arguments.frozen_layers, training)
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=with_whole_columns(splits.pop("train")),
        eval_dataset=splits.get("eval"),
        data_collator=collator,
        processing_class=tokenizer,
        compute_metrics=_Scorer(labels, marked, data.task),
        preprocess_logits_for_metrics=_best_choices,
        optimizers=(make_optimiser(model, training, False, arguments.head_learning_rate, encoder), None),
        callbacks=[collator],
    )
    if test_casing == TRUECASED:
        trainer.add_callback(InputTruecaserSaver(data.input_truecaser))
    if arguments.start_share:
        trainer.add_callback(Blending(model, arguments.start_share))
    if arguments.tune_recall:
        trainer.add_callback(RecallTuning(splits["eval"], collator))
    if arguments.temperature != 1:
        trainer.add_callback(Calibration(arguments.temperature))
    return trainer, splits


def train_tagger(
    data: TaggerDataArguments, arguments: TaggerModelArguments, saving: SavingArguments, training: TrainingArguments
) -> dict[str, float]:
    """Train a tagger, save it, and return its scores."""
    card_and_upload = CardAndUpload(training, saving, data.task, data.train_files or [str(data.dataset_name)])
    trainer, held_out = build_trainer(data, arguments, training, saving.dev_share)
    own_dev_words = None
    if "eval" in held_out and not (data.validation_files or data.dataset_name):
        own_dev_words = sum(map(len, held_out["eval"]["tokens"]))
    metrics = train_and_save(trainer, saving, held_out, own_dev_words)
    scored = {}
    for name, split in held_out.items():
        title = "Validation" if name == "eval" else "Test"
        scored[title] = [Sentence(row["original_tokens"], row["tags"]) for row in split]
    card_and_upload.finish(scored)
    if data.task == "ner" and "Validation" in scored and training.should_save:
        marked = entity_types(trainer.compute_metrics.marked)  # type: ignore[union-attr]
        print(type_table(str(training.output_dir), starting_tagger(arguments), scored["Validation"], marked))
    return metrics
