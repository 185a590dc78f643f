"""Made-up data and random encoders, on which every run takes a moment. Their scores mean nothing."""

import string
from itertools import cycle, islice, product
from pathlib import Path

from transformers import BertConfig, BertModel, BertTokenizer

from ..inference.loading import without_progress_bar
from .experiments import LARGEST_STATIC_SIZE
from .sources import SPLITS, Sources
from .tables import GENRES

_SENTENCES = [
    f"{person}/NNP/B-PER {verb}/VBD/O to/TO/O {place}/NNP/B-LOC on/IN/O the/DT/O last/JJ/O train/NN/O of/IN/O "
    "the/DT/O day/NN/O ././O"
    for person, verb, place in product(("Anna", "Omar"), ("went", "rode"), ("Oslo", "Lima"))
]
# Enough for the entity-biased corpus to have all its splits.
_RAW_LINES = 320


def _encoder(folder: Path, lowercases: bool) -> str:
    letters = string.ascii_letters + "."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    sizes = {
        "hidden_size": LARGEST_STATIC_SIZE,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "intermediate_size": 8,
    }
    with without_progress_bar():
        BertModel(BertConfig.from_dict(sizes | {"vocab_size": len(pieces)})).save_pretrained(folder)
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
        tweets=tagged,
        raw_text=[write("raw.txt", "".join(islice(cycle(lines), _RAW_LINES)))],
        uncased_encoder=_encoder(folder / "uncased", True),
        cased_encoder=_encoder(folder / "cased", False),
    )
