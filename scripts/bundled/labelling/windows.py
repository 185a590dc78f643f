"""Blocks of text as the labellers read them: in tokens like spaCy's, and in windows of whole sentences."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from preparation.conversion import POSSESSIVES

WINDOW_PIECES = 160
NO_TOKEN = -1
_MOST_PIECES = 12
_TITLE = r"(?:Mr|Mrs|Ms|Dr|St|Gen|Sen|Gov|Prof|Rep|Lt|Col|Mt|Jr|Sr|Inc|Corp|Co|Ltd|vs|v|etc|[A-HJ-Z])\.(?!\w)"
_TOKEN = re.compile(
    rf"\s*(?:(?:[^\W\d_]\.){{2,}}|{_TITLE}|\d+(?:[.,:/]\d+)+|['’](?:s|re|ll|ve|m|d)\b|[^\W_]+?(?=n['’]t\b)|n['’]t\b"
    r"|[A-Z]+&[A-Z]+\b|[OD]['’][A-Z]\w+|[^\W_]+(?:\.[a-z]{2,})*|--|\.\.\.|\S)"
)
_STOPS = frozenset(".?!")


class Tokens(NamedTuple):
    """For each token: where it starts, and what the conventions for entities need to know of it."""

    starts: np.ndarray
    opens_line: np.ndarray
    is_article: np.ndarray
    is_possessive: np.ndarray


class Windows(NamedTuple):
    """Both are [windows, pieces]. `tokens` has the place in its window of each piece's token, or `NO_TOKEN`."""

    ids: np.ndarray
    tokens: np.ndarray


class Block(NamedTuple):
    """`window_sizes` counts each window's tokens, and `readings` has the windows for each tokenizer."""

    tokens: Tokens
    window_sizes: np.ndarray
    readings: list[Windows]


def _window_edges(pieces: np.ndarray, opens_sentence: np.ndarray) -> np.ndarray:
    """The first token of each window, and the end. A window ends with a sentence unless that would halve it."""
    filled, sentences = np.concatenate([[0], pieces.cumsum()]), np.flatnonzero(opens_sentence)
    edges = [0]
    while edges[-1] < len(pieces):
        limit = int(np.searchsorted(filled, filled[edges[-1]] + WINDOW_PIECES - 2, "right")) - 1
        sentence = int(sentences[np.searchsorted(sentences, limit, "right") - 1])
        edges.append(sentence if limit < len(pieces) and sentence > (edges[-1] + limit) // 2 else limit)
    return np.array(edges)


def _windows(pieces: Sequence[Sequence[int]], counts: np.ndarray, edges: np.ndarray, specials: list[int]) -> Windows:
    token = np.repeat(np.arange(len(pieces)), counts)
    window = np.repeat(np.arange(len(edges) - 1), np.diff(edges))[token]
    first_pieces = np.concatenate([[0], counts.cumsum()])[edges]
    place = np.arange(len(token)) - first_pieces[window] + 1
    ids, tokens = np.full((2, len(edges) - 1, WINDOW_PIECES), NO_TOKEN, np.int32)
    ids[window, place], tokens[window, place] = list(chain.from_iterable(pieces)), token - edges[window]
    ids[:, 0], ids[np.arange(len(ids)), np.diff(first_pieces) + 1] = specials
    return Windows(ids, tokens)


def _piece_finder(tokenizer: Tokenizer) -> Callable[[str], list[int]]:
    """For a token with the space before it. One that has no pieces is read as a full stop."""

    def pieces(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False).ids[:_MOST_PIECES] or pieces(".")

    return lru_cache(None)(lambda token: pieces(" " * token[0].isspace() + token.strip()))


class BlockReader:
    def __init__(self, tokenizers: Sequence[Tokenizer]) -> None:
        self._finders = list(map(_piece_finder, tokenizers))
        self._specials = [tokenizer.encode("").ids for tokenizer in tokenizers]

    def read(self, text: str) -> Block:
        """In `ids`, padding is `NO_TOKEN` too."""
        spaced = _TOKEN.findall(text)
        bare = list(map(str.lstrip, spaced))
        tokens = Tokens(
            starts=np.cumsum(list(map(len, spaced))) - list(map(len, bare)),
            opens_line=np.array([token[0] == "\n" for token in spaced]),
            is_article=np.array([token in ("the", "The") for token in bare]),
            is_possessive=np.array(list(map(POSSESSIVES.__contains__, bare))),
        )
        opens_sentence = np.roll(list(map(_STOPS.__contains__, bare)), 1) | tokens.opens_line
        opens_sentence[0] = True
        pieces = [list(map(finder, spaced)) for finder in self._finders]
        counts = np.array([list(map(len, own)) for own in pieces])
        edges = _window_edges(counts.max(0), opens_sentence)
        readings = []
        for own, own_counts, specials in zip(pieces, counts, self._specials, strict=True):
            readings.append(_windows(own, own_counts, edges, specials))
        return Block(tokens, np.diff(edges), readings)
