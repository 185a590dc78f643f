"""Static vectors that say what kind of name a word is part of, from the company that its capitalised uses keep.

An encoder's pieces tell little about a rare name. Cased text shows where names start and end, with no labels needed.
"""

from collections.abc import Iterator
from dataclasses import MISSING, dataclass

import numpy as np
import torch

from hf_truecase.corpora.tagged import read_cased_lines
from hf_truecase.corpora.vectors import write_vectors
from hf_truecase.errors import InputError
from hf_truecase.models.letter_case import lower
from hf_truecase.scripting import option
from hf_truecase.training.truecaser.counting import CountedCorpus

_LEAST_CONTEXT_COUNT = 30
# Below 1, it keeps rare contexts from seeming more telling than they are (Levy, Goldberg and Dagan 2015).
_CONTEXT_SMOOTHING = 0.75


@dataclass
class NameVectorArguments:
    text_files: list[str] = option(MISSING, "Well-cased text, a paragraph a line.")
    output_file: str = option(MISSING, "Gets the vectors, in GloVe's text format, under lower-case words.")
    size: int = option(32, "Numbers in a vector.")
    min_count: int = option(3, "Keep words that have a capital this often, away from the start of a sentence.")


def _contexts(words: np.ndarray, has_capital: np.ndarray, places: np.ndarray) -> Iterator[np.ndarray]:
    """For the words at `places`, each kind of context in turn. A run is a stretch of capitalised words."""
    index = np.arange(len(words), dtype=np.int32)
    before = np.maximum.accumulate(np.where(has_capital, -1, index))[places]
    after = np.minimum.accumulate(np.where(has_capital, len(words), index)[::-1])[::-1][places]
    for neighbour in (before - 1, before, after, after + 1, after + 2):
        yield words.take(neighbour, mode="clip")
    for neighbour in (before + 1, after - 1):  # The run's own first and last word, or else that this word is it.
        yield np.where(neighbour == places, -1, words[neighbour])
    yield 4 * np.minimum(places - before, 3) + np.minimum(after - places, 3)


def _associations(rows: np.ndarray, contexts: Iterator[np.ndarray]) -> torch.Tensor:
    """Positive pointwise mutual information of each word and context, in rows of length 1."""
    pairs, width = [], 0
    for context in contexts:
        _, numbers, counts = np.unique(context, return_inverse=True, return_counts=True)
        is_common = counts >= min(_LEAST_CONTEXT_COUNT, counts.max())
        kept = is_common[numbers]
        pairs.append(rows[kept].astype(np.int64) << 32 | (width + np.cumsum(is_common) - 1)[numbers[kept]])
        width += int(is_common.sum())
    cells, counts = np.unique(np.concatenate(pairs), return_counts=True)
    row, column = cells >> 32, cells & 0xFFFFFFFF
    usual = np.bincount(column, counts) ** _CONTEXT_SMOOTHING
    values = np.log(counts / np.bincount(row, counts)[row] / (usual / usual.sum())[column]).clip(0) * np.sqrt(counts)
    values /= np.sqrt(np.bincount(row, values**2))[row].clip(1e-9)
    indices, shape = torch.from_numpy(np.stack([row, column])), (int(rows.max()) + 1, width)
    return torch.sparse_coo_tensor(indices, values.astype(np.float32), shape, is_coalesced=True, check_invariants=True)


def write_name_vectors(arguments: NameVectorArguments) -> None:
    """Write static vectors for the names in cased text."""
    corpus = CountedCorpus((line, 0) for path in arguments.text_files for line in read_cased_lines(path))
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(lower(word), len(numbers)) for word in corpus.spellings], np.int32)
    words = words[corpus.words]
    has_capital = np.array([word[0].isupper() for word in corpus.spellings], bool)[corpus.words]
    is_name = has_capital & corpus.is_telling
    is_kept = np.bincount(words[is_name], minlength=len(numbers)) >= max(arguments.min_count, 1)
    places = np.flatnonzero(is_name & is_kept[words])
    if is_kept.sum() < arguments.size:
        raise InputError(f"the text has {is_kept.sum()} names, too few for vectors of size {arguments.size}")
    table = _associations((np.cumsum(is_kept) - 1)[words[places]], _contexts(words, has_capital, places))
    torch.manual_seed(0)
    axes, weights, _ = torch.svd_lowrank(table, min(arguments.size + 16, *table.shape), niter=4)
    vectors = torch.nn.functional.normalize((axes * weights.sqrt())[:, : arguments.size], dim=1)
    vectors *= arguments.size**0.5 / 2  # The scale of the tagger's other inputs.
    names = (word for word, kept in zip(numbers, is_kept, strict=True) if kept)
    write_vectors(arguments.output_file, zip(names, vectors.tolist(), strict=True))
