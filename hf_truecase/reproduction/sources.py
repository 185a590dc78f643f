"""The data and encoders that the experiments read."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..errors import InputError
from ..evaluation.reports import read_sentences
from ..formats.sentences import Selection, Sentence
from ..scripting import option
from ..training.runs import file_stamps, matching_files

SPLITS = ("train", "dev", "test")
_SPLIT_CORPORA = ("conll", "wnut", "genres", "pos", "wiki")


def _labelled(folder: str, *names: str) -> list[str]:
    return [f"data/labelled/{folder}/{name}" for name in names]


@cache
def _digest(*stamps: tuple[str, int, int]) -> str:
    content = hashlib.sha256()
    for path, *_ in stamps:
        content.update(Path(path).read_bytes())
    return content.hexdigest()[:16]


@dataclass
class Sources:
    """A corpus with splits is three files or patterns: train, dev and test."""

    conll: list[str] = option([f"data/conll2003/eng.{part}" for part in ("train", "testa", "testb")], "CoNLL-2003.")
    wnut: list[str] = option(
        _labelled("wnut17", "wnut17train.conll.gz", "emerging.dev.conll", "emerging.test.annotated"), "WNUT17."
    )
    genres: list[str] = option(_labelled("gum", *(f"*.{split}.conll.gz" for split in SPLITS)), "NER in many genres.")
    pos: list[str] = option(_labelled("ud_ewt", *(f"en_ewt-ud-{split}.conllu.gz" for split in SPLITS)), "Penn tags.")
    wiki: list[str] = option(
        [*_labelled("wiki_truecase_standin", "*.txt.gz"), *_labelled("wiki_truecase", "val_input.txt.gz", "test.txt")],
        "Tokenised Wikipedia, a sentence a line.",
    )
    tweets: list[str] = option(_labelled("btc", "f.before-mention-split.conll"), "Tweets, for testing alone.")
    raw_text: list[str] = option(["data/corpus/*.xz"], "Text to make the entity-biased corpus from.")
    uncased_encoder: str = option("google-bert/bert-base-uncased", "Gives the BERT rows, and the static vectors.")
    cased_encoder: str = option("google-bert/bert-base-cased", "Its lower layers stand in for ELMo.")

    def __post_init__(self) -> None:
        for corpus in _SPLIT_CORPORA:
            if len(getattr(self, corpus)) != len(SPLITS):
                raise InputError(f"{corpus} takes three files or patterns: train, dev and test")

    def files(self, corpus: str, split: str | None = None) -> list[str]:
        patterns = getattr(self, corpus)
        if split and corpus in _SPLIT_CORPORA:
            patterns = [patterns[SPLITS.index(split)]]
        found = []
        for pattern in patterns:
            if not (matches := list(filter(os.path.isfile, matching_files(pattern)))):
                raise InputError(f"{pattern}: no such file; say where it is with --{corpus}")
            found += matches
        return found

    def tagged(self, corpus: str, split: str) -> list[Sentence]:
        selection = Selection("pos", tag_column="xpos") if corpus == "pos" else Selection("ner")
        return read_sentences(self.files(corpus, split), selection)

    def digest(self, corpus: str) -> str:
        """Tells one copy of a corpus from another, wherever it lies."""
        return _digest(*file_stamps(self.files(corpus)))
