"""Model-labelled training data: a cased NER model tags raw text while it still has its case."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass
from itertools import chain
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ..errors import InputError
from ..formats.plain import read_lines
from ..formats.sentences import Selection
from ..formats.tagged import read_tagged, write_jsonl
from ..inference.loading import load_part
from ..models.words import align_pieces, first_pieces, word_spans
from ..scripting import option
from ..text.tags import OUTSIDE, to_iob2
from .listings import fill_templates
from .sampling import richest_in_names, sample_passages
from .tidying import mend_edges, open_doubtful

logger = logging.getLogger(__name__)

SHARD_NAME = "model-labelled"
_SHARD_PASSAGES = 2048
_BATCH_PASSAGES = 32


@dataclass
class LabellingArguments:
    text_files: list[str] = option(MISSING, "Well-cased text, a paragraph a line.")
    words_per_file: list[int] = option(MISSING, "Words to sample: one number, or one for each file.")
    output_dir: str = option(MISSING, "Folder for the JSONL shards. A rerun skips finished ones.")
    teacher: str = option("dslim/bert-base-NER", "A cased token-classification model.")
    pool: int = option(1, "Draw this many times the words, and keep the passages that bring the most new names.")
    min_confidence: float = option(0.6, "Drop a passage if the teacher gives any word's tag less than this.")
    keep_unsure: bool = option(False, "Keep such a passage, and give doubtful words and edges the type `?`.")
    listings: int = option(0, "Add this many lines made from templates and the names that were found.")
    listing_templates: str = option("scripts/recipes/listings.txt", "Those templates, one on each line.")
    max_words: int = option(60, "The longest passage.")
    language: str = option("en", "Language code, for splitting sentences.")
    int8: bool = option(False, "On a CPU, run the teacher in int8, which is faster.")
    seed: int = option(0, "Seed of the sample.")


class Teacher:
    def __init__(self, arguments: LabellingArguments) -> None:
        self.min_confidence, self.keep_unsure = arguments.min_confidence, arguments.keep_unsure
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
                doubtful = [word for word, at in positions.items() if confidence[row, at] < self.min_confidence]
                if not positions or (doubtful and not self.keep_unsure):
                    continue
                by_piece = [self.model.config.id2label[tag] for tag in best[row].tolist()]
                tags = [by_piece[positions[word]] if word in positions else OUTSIDE for word in range(len(spans))]
                tokens = [passage[start:end] for start, end in spans]
                tags = mend_edges(tokens, open_doubtful(tags, doubtful)) if self.keep_unsure else to_iob2(tags)
                yield {"tokens": tokens, "ner_tags": tags}

    def write_shards(self, passages: Sequence[str], folder: Path, name: str) -> list[Path]:
        """Skips those that an earlier run finished."""
        shards = []
        for start in range(0, len(passages), _SHARD_PASSAGES):
            shards.append(folder / f"{name}-{start // _SHARD_PASSAGES:05}.jsonl")
            if not shards[-1].exists():
                write_jsonl(shards[-1], self.label(passages[start : start + _SHARD_PASSAGES]))
                logger.info("Labelled %d of %d passages", min(start + _SHARD_PASSAGES, len(passages)), len(passages))
        return shards


def label_corpus(arguments: LabellingArguments) -> None:
    quotas = arguments.words_per_file
    if len(quotas) == 1:
        quotas = quotas * len(arguments.text_files)
    if len(quotas) != len(arguments.text_files):
        raise InputError(f"words_per_file has {len(quotas)} numbers for {len(arguments.text_files)} text files")
    if arguments.pool < 1:
        raise InputError("pool must be at least 1")
    pools = [
        sample_passages(path, quota * arguments.pool, arguments.language, arguments.max_words, arguments.seed)
        for path, quota in zip(arguments.text_files, quotas, strict=True)
    ]
    passages = list(dict.fromkeys(richest_in_names(pools, quotas) if arguments.pool > 1 else chain(*pools)))
    random.Random(arguments.seed).shuffle(passages)

    templates = list(filter(str.strip, read_lines(arguments.listing_templates))) if arguments.listings else []
    teacher = Teacher(arguments)
    folder = Path(arguments.output_dir)
    folder.mkdir(parents=True, exist_ok=True)
    shards = teacher.write_shards(passages, folder, SHARD_NAME)
    if templates:
        labelled = (sentence for shard in shards for sentence in read_tagged(shard, Selection()))
        lines = fill_templates(templates, labelled, arguments.listings, arguments.seed)
        teacher.write_shards(list(lines), folder, f"{SHARD_NAME}-listings")
