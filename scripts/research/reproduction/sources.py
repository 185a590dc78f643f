"""Where the corpora and encoders are; or made-up ones, on which every run takes a moment and means nothing."""

import hashlib
import os
import string
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice, product
from pathlib import Path

from transformers import BertConfig, BertModel, BertTokenizer

from hf_truecase.corpora.sentences import Selection, Sentence
from hf_truecase.errors import InputError
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.runtime.torch_models import without_progress_bar
from hf_truecase.scripting import option
from hf_truecase.training.rows import file_stamps, matching_files

from .experiments import LARGEST_STATIC_SIZE
from .tables import GENRES

SPLITS = ("train", "dev", "test")
_SPLIT_CORPORA = ("conll", "wnut", "genres", "pos", "wiki")
_SENTENCES = [
    f"{person}/NNP/B-PER {verb}/VBD/O to/TO/O {place}/NNP/B-LOC on/IN/O the/DT/O last/JJ/O train/NN/O of/IN/O "
    "the/DT/O day/NN/O ././O"
    for person, verb, place in product(("Anna", "Omar"), ("went", "rode"), ("Oslo", "Lima"))
]
# Enough for the entity-biased corpus to have all its splits.
_RAW_LINES = 320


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
    wikipedia: list[str] = option(
        [f"data/corpus/wikipedia_{part}.txt.xz" for part in ("intros", "2021_longtail", "core", "featured")],
        "More of it, as raw paragraphs, for the 2019 truecaser.",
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


def _encoder(folder: Path, lowercases: bool) -> str:
    letters = string.ascii_letters + "."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    sizes = {"hidden_size": LARGEST_STATIC_SIZE, "intermediate_size": 8, "vocab_size": len(pieces)}
    with without_progress_bar():
        BertModel(BertConfig.from_dict(sizes | {"num_hidden_layers": 1, "num_attention_heads": 1})).save_pretrained(
            folder
        )
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, do_lower_case=lowercases).save_pretrained(folder)
    return str(folder)


def smoke_sources(folder: Path) -> Sources:
    def write(name: str, text: str) -> str:
        (folder / name).write_text(text, encoding="utf-8")
        return str(folder / name)

    folder.mkdir(parents=True, exist_ok=True)
    rows = [[token.split("/") for token in sentence.split()] for sentence in _SENTENCES]
    blocks = ["".join("\t".join(cells) + "\n" for cells in row) + "\n" for row in rows]
    lines = [" ".join(token for token, *_ in row) + "\n" for row in rows]
    for genre, block in zip(GENRES, cycle(blocks)):
        write(f"{genre}.genre", block)
    tagged, text = [write("tagged.conll", "".join(blocks))], [write("text.txt", "".join(lines))]
    return Sources(
        conll=tagged * len(SPLITS),
        wnut=tagged * len(SPLITS),
        genres=[str(folder / "*.genre")] * len(SPLITS),
        pos=tagged * len(SPLITS),
        wiki=text * len(SPLITS),
        wikipedia=text,
        tweets=tagged,
        raw_text=[write("raw.txt", "".join(islice(cycle(lines), _RAW_LINES)))],
        uncased_encoder=_encoder(folder / "uncased", True),
        cased_encoder=_encoder(folder / "cased", False),
    )
