"""Model-labelled training data: a cased NER model tags raw text while it still has its case."""

import json
import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ..errors import InputError
from ..formats.atomic import atomic_write
from ..formats.plain import read_lines
from ..inference.loading import load_part
from ..models.words import align_pieces, first_pieces, word_spans
from ..scripting import option
from ..text.tags import to_iob2
from .passages import split_passages

logger = logging.getLogger(__name__)

_SHARD_PASSAGES = 2048
_BATCH_PASSAGES = 32


@dataclass
class LabellingArguments:
    text_files: list[str] = option(MISSING, "Well-cased text, a paragraph a line.")
    words_per_file: list[int] = option(MISSING, "Words to sample: one number, or one for each file.")
    output_dir: str = option(MISSING, "Folder for the JSONL shards. A rerun skips finished ones.")
    teacher: str = option("dslim/bert-base-NER", "A cased token-classification model.")
    min_confidence: float = option(0.6, "Drop a passage if the teacher gives any word's tag less than this.")
    max_words: int = option(60, "The longest passage.")
    language: str = option("en", "Language code, for splitting sentences.")
    int8: bool = option(False, "On a CPU, run the teacher in int8, which is faster.")
    seed: int = option(0, "Seed of the sample.")


def sample_passages(path: str, words: int, arguments: LabellingArguments) -> list[str]:
    """One passage each from paragraphs drawn at random, until they hold `words` words."""
    rng = random.Random(arguments.seed)
    paragraphs = [line for line in read_lines(path) if line.strip()]
    rng.shuffle(paragraphs)
    sample = []
    for paragraph in paragraphs:
        if words <= 0:
            break
        if passages := list(split_passages(paragraph, arguments.language, arguments.max_words, rng)):
            sample.append(rng.choice(passages))
            words -= len(sample[-1].split())
    return sample


class Teacher:
    def __init__(self, arguments: LabellingArguments) -> None:
        self.min_confidence = arguments.min_confidence
        self.tokenizer = load_part(AutoTokenizer, arguments.teacher)
        self.model = load_part(AutoModelForTokenClassification, arguments.teacher, dtype=torch.float32)
        if torch.cuda.is_available():
            self.model.to("cuda")
        elif arguments.int8:
            from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic

            quantize_dynamic(self.model.base_model, {torch.nn.Linear: per_channel_dynamic_qconfig}, inplace=True)

    @torch.inference_mode()
    def label(self, passages: Sequence[str]) -> Iterator[dict[str, list[str]]]:
        """A row of tokens and tags for each passage that the teacher is sure enough of."""
        by_length = sorted(passages, key=lambda passage: len(self.tokenizer.tokenize(passage)))
        for start in range(0, len(by_length), _BATCH_PASSAGES):
            batch = by_length[start : start + _BATCH_PASSAGES]
            inputs = self.tokenizer(
                batch, padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt"
            )
            offsets = inputs.pop("offset_mapping").tolist()
            confidence, best = self.model(**inputs.to(self.model.device)).logits.float().softmax(-1).max(-1)
            for row, passage in enumerate(batch):
                spans = word_spans(passage)
                positions = first_pieces(align_pieces(spans, offsets[row]))
                if not positions or confidence[row, list(positions.values())].min() < self.min_confidence:
                    continue
                tags = [self.model.config.id2label[tag] for tag in best[row].tolist()]
                yield {
                    "tokens": [passage[start:end] for start, end in spans],
                    "ner_tags": to_iob2([tags[positions[i]] if i in positions else "O" for i in range(len(spans))]),
                }


def label_corpus(arguments: LabellingArguments) -> None:
    quotas = arguments.words_per_file
    if len(quotas) == 1:
        quotas = quotas * len(arguments.text_files)
    if len(quotas) != len(arguments.text_files):
        raise InputError(f"words_per_file has {len(quotas)} numbers for {len(arguments.text_files)} text files")
    passages = [
        passage
        for path, quota in zip(arguments.text_files, quotas, strict=True)
        for passage in sample_passages(path, quota, arguments)
    ]
    passages = list(dict.fromkeys(passages))
    random.Random(arguments.seed).shuffle(passages)

    teacher = Teacher(arguments)
    folder = Path(arguments.output_dir)
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(passages), _SHARD_PASSAGES):
        shard = folder / f"model-labelled-{start // _SHARD_PASSAGES:05}.jsonl"
        if shard.exists():
            continue
        rows = teacher.label(passages[start : start + _SHARD_PASSAGES])
        with atomic_write(shard) as output:
            output.writelines(f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in rows)
        logger.info("Labelled %d of %d passages", min(start + _SHARD_PASSAGES, len(passages)), len(passages))
