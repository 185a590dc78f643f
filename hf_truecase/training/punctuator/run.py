"""A punctuator's training run. The model is a stock token classifier whose labels are those of each head in turn."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from transformers import Trainer, TrainingArguments

from ...corpora.transcripts import Transcript, read_transcripts
from ...runtime.identity import PUNCTUATION_SETTINGS, identity_of
from ..initialising import freeze_lowest_layers
from ..lora import with_adapter
from ..optimisers import make_optimiser
from ..publishing import CardAndUpload
from ..runs import SavingArguments, start_run, store_settings, train_and_save
from .arguments import PunctuatorArguments
from .building import build_punctuator, case_counts, save_case_counts, starting_model
from .corpus import Source, hold_out_paragraphs, parse_mix, read_sources, source_weights
from .fitting import fit_settings, running_texts
from .labels import Labeller
from .loss import HeadsLoss
from .noise import RAW_WITHOUT_NOISE, Noise
from .rows import PACKABLE_MODELS, WORDS_PER_TOKEN, PackedCollator, Rows
from .tokens import WordEncoder

# Rows are drawn at random, so even a few lines of dev text need some rows to be covered.
_LEAST_ROWS = 4


def _read_text(arguments: PunctuatorArguments, dev_share: float) -> tuple[list[Source], list[Source]]:
    """Return the text to train on, and the dev text."""
    train = read_sources(arguments.train_files, arguments.language)
    if arguments.validation_files:
        return train, read_sources(arguments.validation_files, arguments.language)
    return hold_out_paragraphs(train, dev_share) if dev_share else (train, [])


def _epoch_plan(arguments: PunctuatorArguments, sources: Sequence[Source]) -> tuple[list[float], int]:
    """Return how often to draw from each source, and the words in an epoch."""
    if arguments.train_words:
        quotas = dict(zip(arguments.train_files, arguments.train_words, strict=True))
        return [quotas[source.name] for source in sources], sum(arguments.train_words)
    return source_weights(sources, parse_mix(arguments.mix)), sum(source.word_count for source in sources)


def _row_count(words: int, row_length: int) -> int:
    return max(math.ceil(words / (row_length * WORDS_PER_TOKEN)), _LEAST_ROWS)


def train_punctuator(
    arguments: PunctuatorArguments, noise: Noise, saving: SavingArguments, training: TrainingArguments
) -> dict[str, float]:
    """Train a punctuator's heads, save it, fit its biases and weights on dev text, and return its scores."""
    card_and_upload = CardAndUpload(training, saving, "punctuation", arguments.train_files)
    start_run(training)
    timed = [text for path in arguments.timed_files for text in read_transcripts(path)]
    train, dev = _read_text(arguments, saving.dev_share)
    start = starting_model(arguments, train)
    model, tokenizer = build_punctuator(start, train, arguments.dropout)
    config, counts = model.config, case_counts(start, [*train, *dev])
    if training.device.type == "cpu":  # There, the plain attention's backward pass is the quicker.
        model.set_attn_implementation("eager")
    if arguments.frozen_layers:
        freeze_lowest_layers(model.base_model, arguments.frozen_layers)
    model = with_adapter(model, start, arguments.lora_rank, arguments.frozen_layers, training)

    heads = list(identity_of(config.to_dict(), start).heads)
    length = min(arguments.max_length, tokenizer.model_max_length)
    make_rows = partial(
        Rows,
        encoder=WordEncoder(heads, tokenizer),
        row_length=length,
        positions=tokenizer.model_max_length,
        packs=config.model_type in PACKABLE_MODELS,
    )
    weights, words = _epoch_plan(arguments, train)
    train_rows = make_rows(train, weights, Labeller(noise, counts), count=_row_count(words, length), seed=training.seed)
    dev_rows, dev_words = None, sum(source.word_count for source in dev)
    if dev:
        count = min(_row_count(dev_words, length), arguments.max_eval_samples or dev_words)
        dev_rows = make_rows(dev, source_weights(dev, {}), Labeller(RAW_WITHOUT_NOISE, counts), count=count, seed=-1)

    loss = HeadsLoss(heads)
    training.label_names = ["labels"]
    training.dataloader_persistent_workers = False  # Workers that outlive an epoch would draw its rows again.
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=train_rows,
        eval_dataset=dev_rows,
        data_collator=PackedCollator(config),
        processing_class=tokenizer,
        compute_loss_func=loss,
        compute_metrics=loss.scores,
        optimizers=(make_optimiser(model, training, arguments.muon), None),
        callbacks=[train_rows],
    )
    metrics = train_and_save(trainer, saving, {"eval": dev_rows}, None if arguments.validation_files else dev_words)
    held_out: list[Transcript] = []
    if training.should_save:
        folder = Path(str(training.output_dir))
        save_case_counts(counts, config, folder)
        settings = getattr(config, PUNCTUATION_SETTINGS)
        settings |= fit_settings(folder, dev, timed, arguments.fitting_words, str(training.device))
        if arguments.mark_biases:
            settings["mark_biases"] = arguments.mark_biases
        store_settings(folder, {PUNCTUATION_SETTINGS: settings})
        for source in dev:
            held_out += map(Transcript.from_text, running_texts(source, arguments.fitting_words))
    card_and_upload.finish({"Validation": held_out} if held_out else {})
    return metrics
