"""An encoder's training run."""

import gc
from dataclasses import MISSING, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer, EvalPrediction, Trainer, TrainingArguments

from hf_truecase.models.tokenization_bert_with_truecaser import split_into_words
from hf_truecase.scripting import option
from hf_truecase.training.optimisers import make_optimiser
from hf_truecase.training.runs import checkpoint_to_resume, start_run

from .corpus import numbers_by_name, read_sources, source_weights
from .counting import PIECE_FEATURES_FILE, read_case_counts
from .distilling import Student, Teacher
from .heads import CLASSES
from .labels import Labeller
from .model import Encoder, allowed_classes, compile_layers, narrow_layers
from .names import NameSwapper
from .noise import RAW_WITHOUT_NOISE, Noise
from .pieces import WordEncoder
from .rows import Rows
from .vocabulary import PIECE_VECTORS_FILE


@dataclass
class EncoderArguments:
    """The data and the model of an encoder's run."""

    encoder: str = option(MISSING, "The model to start from: a BERT, a RoBERTa, or what `start` writes.")
    text_dir: str = option(MISSING, "Has the folders train and dev, as `gather` writes them.")
    counts_dir: str = option(MISSING, "As `count` writes it.")
    heads: list[str] = option(MISSING, "Each head with its weight in the loss, as in marks=2.")
    mix: list[str] = option([], "Sources to draw more or less often than by their size, as in *news=3.")
    names_file: str | None = option(None, "As `names` writes it.")
    student: str | None = option(None, "Train a teacher, which answers at this model's pieces.")
    teacher: str | None = option(None, "Learn from this teacher, which has the same heads, as well as from the labels.")
    vector_weight: float = option(0.0, "The weight of the teacher's vectors in the loss.")
    intermediate_size: int | None = option(None, "First cut a BERT's feed-forward layers to this size, for speed.")
    for_tagger: bool = option(False, "Cut words into pieces as our tagger does.")
    row_length: int = option(128, "The pieces in a row.")
    dev_rows: int = option(100, "How many rows of each dev file to score.")
    head_learning_rate: float | None = option(None, "For the new layers. Default: that of the rest.")
    muon: bool = option(False, "Train the weight matrices with Muon.")
    dropout: float = option(0.0, "0 is quicker, and suits text that is seen only once.")
    compile_layers: bool = option(False, "Compile the layers of BERTs and RoBERTas. It is meant for a GPU.")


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


def _features(arguments: EncoderArguments) -> torch.Tensor | None:
    """Each piece's counted features, and the pretrained vector that a new encoder comes with."""
    files = Path(arguments.counts_dir, PIECE_FEATURES_FILE), Path(arguments.encoder, PIECE_VECTORS_FILE)
    tables = [np.load(file) for file in files if file.is_file()]
    return torch.from_numpy(np.hstack(tables)) if tables else None


def _model(arguments: EncoderArguments, training: TrainingArguments) -> Encoder:
    heads = numbers_by_name(arguments.heads)
    model_class = Teacher if arguments.student else Student if arguments.teacher else Encoder
    model = model_class(arguments.encoder, heads, arguments.dropout, _features(arguments))
    if arguments.intermediate_size:
        narrow_layers(model.model, arguments.intermediate_size)
    if training.device.type == "cpu" and training.bf16:  # There, the plain attention's backward pass is far quicker.
        model.model.set_attn_implementation("eager")
    parts = [model]
    if isinstance(model, Student):
        teacher = Teacher(str(arguments.teacher), heads, 0.0)
        model.learn_from(
            teacher.to(training.device, torch.bfloat16 if training.bf16 else None), arguments.vector_weight
        )
        parts.append(teacher)
    for part in parts if arguments.compile_layers else ():
        compile_layers(part.model, dynamic=False)
    return model


def _word_tokenizer(name: str) -> Tokenizer:
    """For one word at a time, each as if it followed a space."""
    tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _word_encoder(arguments: EncoderArguments, heads: list[str]) -> WordEncoder:
    own = _word_tokenizer(arguments.student or arguments.encoder)
    teacher = arguments.encoder if arguments.student else arguments.teacher
    taught = _word_tokenizer(teacher) if teacher else None
    return WordEncoder(heads, split_into_words(own) if arguments.for_tagger else own, taught)


def _optimiser(model: Encoder, arguments: EncoderArguments, training: TrainingArguments) -> Any:
    optimiser = make_optimiser(model, training, arguments.muon, arguments.head_learning_rate, model.model.base_model)
    for group in optimiser.param_groups if optimiser and arguments.muon else ():
        if not group["muon"]:  # A larger epsilon keeps one sighting of a rare piece from moving its vector far.
            group.update(betas=(training.adam_beta1, training.adam_beta2), eps=training.adam_epsilon)
    return optimiser


def _datasets(
    arguments: EncoderArguments, noise: Noise, training: TrainingArguments, heads: list[str]
) -> tuple[Rows, dict[str, Rows]]:
    """The rows to train on, and those of each dev file."""
    train, dev = (read_sources(Path(arguments.text_dir) / use) for use in ("train", "dev"))
    case_counts = read_case_counts(arguments.counts_dir, {source.language for source in train})
    names = NameSwapper(arguments.names_file) if arguments.names_file else None
    positions = AutoConfig.from_pretrained(arguments.student or arguments.encoder).max_position_embeddings
    rows = partial(Rows, encoder=_word_encoder(arguments, heads), row_length=arguments.row_length, positions=positions)

    count = training.max_steps * training.train_batch_size * training.gradient_accumulation_steps * training.world_size
    weights = source_weights(train, numbers_by_name(arguments.mix))
    train_rows = rows(train, weights, Labeller(noise, case_counts, names), count=count, seed=training.seed)
    clean = Labeller(RAW_WITHOUT_NOISE, case_counts)
    return train_rows, {source.name: rows([source], [1], clean, count=arguments.dev_rows, seed=0) for source in dev}


def train_encoder(arguments: EncoderArguments, noise: Noise, training: TrainingArguments) -> None:
    """Train for `max_steps`, and save a stock token classifier whose labels are those of each head in turn."""
    start_run(training)
    gc.set_threshold(100_000)  # The workers would spend much of their time searching their caches for garbage.
    model = _model(arguments, training)
    train_rows, dev_rows = _datasets(arguments, noise, training, list(model.heads))
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=train_rows,
        eval_dataset=dev_rows,
        compute_metrics=partial(_scores, model),
        optimizers=(_optimiser(model, arguments, training), None),
    )
    trainer.train(resume_from_checkpoint=checkpoint_to_resume(training))
    if trainer.is_world_process_zero():
        model.as_stock_model().save_pretrained(training.output_dir)
        AutoTokenizer.from_pretrained(arguments.encoder).save_pretrained(str(training.output_dir))
    training.dataloader_num_workers, training.dataloader_prefetch_factor = 0, None  # Too few rows to start any for.
    trainer.save_metrics("eval", trainer.evaluate())
