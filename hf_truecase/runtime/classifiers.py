"""Token classifiers as the tasks see them: our tagger with its CRF, or any stock model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ..models.decoding import Decoder
from ..models.featurisers import Features, TaggerFeaturiser
from ..models.words import Span, align_pieces, first_pieces, word_spans
from ..text.tags import OUTSIDE
from ..text.windows import normalise_words, split_windows
from .backend import Backend, Window
from .identity import OUTSIDE_BIAS, Config, labels_of
from .progress import report_words

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

# A window has this much context on each side of the words that it answers for. More gains nothing on dev text.
_MARGIN_SHARE, _WIDEST_MARGIN = 8, 8

# The best tag of each word, and its probability of every tag.
Decoded = tuple[np.ndarray, np.ndarray]


def piece_tokenizer(stored: str, piece_limit: int) -> "Tokenizer":
    """A tokenizer of our own. Transformers changes its one's settings on each call, which threads trip over."""
    from tokenizers import Tokenizer  # Here, since truecasing does not need it.

    tokenizer = Tokenizer.from_str(stored)
    tokenizer.no_padding()
    tokenizer.enable_truncation(piece_limit)
    tokenizer.encode_special_tokens = True  # A `[SEP]` in a user's text is text.
    return tokenizer


class TokenClassifier(Protocol):
    """`lowercases` says that it is to be given lower-case text, and `leans_on_case` that it needs well-cased text."""

    name: str
    config: Config
    backend: Backend
    tokenizer: "Tokenizer"
    lowercases: bool

    @property
    def leans_on_case(self) -> bool: ...

    def features(self, view: str, spans: Sequence[Span], encoding: "Encoding", true_case: str) -> Features:
        """Its inputs for the words at `spans` of `view`, beside the pieces."""

    def decode(self, rows: Sequence[np.ndarray]) -> list[Decoded]:
        """From each text's scores [words, tags]."""


@dataclass
class StockClassifier:
    """Any `AutoModelForTokenClassification`. Each word takes its own best label.

    If its config has an `outside_bias`, the words take the best sequence that IOB2 allows, with that added to `O`.
    """

    name: str
    config: Config
    backend: Backend
    tokenizer: "Tokenizer"
    lowercases: bool

    @cached_property
    def leans_on_case(self) -> bool:
        return self.tokenizer.encode("The Paris").ids != self.tokenizer.encode("the paris").ids

    def features(self, view: str, spans: Sequence[Span], encoding: "Encoding", true_case: str) -> Features:
        return {"token_type_ids": encoding.type_ids}

    def _best_labels(self, rows: Sequence[np.ndarray]) -> list[np.ndarray]:
        if self.config.get(OUTSIDE_BIAS) is None:
            return [scores.argmax(1) for scores in rows]
        labels = labels_of(self.config)
        bias, no_scores = self.config[OUTSIDE_BIAS] * np.equal(labels, OUTSIDE), np.zeros(len(labels))
        decoder = Decoder(labels, no_scores, np.diag(no_scores), no_scores)
        return [path for path, _ in decoder.decode([scores + bias for scores in rows])]

    def decode(self, rows: Sequence[np.ndarray]) -> list[Decoded]:
        decoded = []
        for scores, best in zip(rows, self._best_labels(rows), strict=True):
            weights = np.exp(scores - scores.max(1, keepdims=True))
            decoded.append((best, weights / weights.sum(1, keepdims=True)))
        return decoded


@dataclass
class CrfClassifier(StockClassifier):
    """Our tagger, which also reads characters, and whose labels are the best path of a CRF."""

    featuriser: TaggerFeaturiser
    decoder: Decoder

    @cached_property
    def leans_on_case(self) -> bool:
        return self.config["case_vectors"] in ("none", "gold")

    def features(self, view: str, spans: Sequence[Span], encoding: "Encoding", true_case: str) -> Features:
        return self.featuriser(view, spans, encoding.offsets, true_case)

    def decode(self, rows: Sequence[np.ndarray]) -> list[Decoded]:
        return self.decoder.decode(rows)


@dataclass
class ScoredText:
    """`original` is `text` in its true case. A word for which the tokenizer has no piece keeps scores of NaN.

    Attributes:
        part_scores: For each head but the main one, the scores of each word's parts, such as `l`, `'` and `europe`.
    """

    index: int
    text: str
    original: str
    words: Sequence[Span]

    def __post_init__(self) -> None:
        self.scores, self.words_left = np.empty((0, 0), np.float32), len(self.words)
        self.part_scores: dict[str, dict[int, np.ndarray]] = {}

    @property
    def is_read(self) -> np.ndarray:
        return ~np.isnan(self.scores[:, 0])


class Reading(NamedTuple):
    """The words in a window, how to find the piece that answers for each, and the option of `split_windows`."""

    size: int
    pieces: Callable[[Sequence[int | None]], dict[int, int]]
    fills_edges: bool


TAGGING = Reading(128, first_pieces, False)


class _Place(NamedTuple):
    """Where a window comes from.

    Attributes:
        pieces: The one that answers for each word that the window keeps.
        part_pieces: For a model with further heads, the first piece of each part of those words.
        kept: How many words it keeps.
    """

    text: ScoredText
    pieces: dict[int, int]
    part_pieces: dict[int, list[int]]
    kept: int


def _part_pieces(view: str, spans: Sequence[Span], offsets: Sequence[Span]) -> list[list[int]]:
    """A part that has no piece of its own is answered by the one before it."""
    parts = word_spans(view)
    firsts = first_pieces(align_pieces(parts, offsets))
    by_word: list[list[int]] = [[] for _ in spans]
    piece = 0
    for part, word in enumerate(align_pieces(spans, parts)):
        piece = firsts.get(part, piece)
        if word is not None:
            by_word[word].append(piece)
    return by_word


def _windows(model: TokenClassifier, text: ScoredText, part: range, reading: Reading) -> Iterator[Window[_Place]]:
    """Windows over `part` of the words, halved until the model can read each whole."""
    margin = min(reading.size // _MARGIN_SHARE, _WIDEST_MARGIN)
    for seen, kept in split_windows(part, reading.size, margin, len(text.words), reading.fills_edges):
        words = text.words[seen.start : seen.stop]
        view, spans = normalise_words(text.text, words)
        encoding = model.tokenizer.encode(view)
        if reading.size > 1 and encoding.overflowing:
            yield from _windows(model, text, kept, reading._replace(size=reading.size // 2))
            continue
        true_case = view
        if text.original is not text.text:
            original = normalise_words(text.original, words)[0]
            if len(original) == len(view):
                true_case = original
        features = {"input_ids": encoding.ids, "attention_mask": encoding.attention_mask}
        features |= model.features(view, spans, encoding, true_case)
        offsets = encoding.offsets
        answering = reading.pieces(align_pieces(spans, offsets))
        pieces = {seen[word]: piece for word, piece in answering.items() if seen[word] in kept}
        part_pieces = {}
        if len(model.backend.heads) > 1:
            by_word = _part_pieces(view, spans, offsets)
            part_pieces = {word: by_word[word - seen.start] for word in kept}
        yield features, _Place(text, pieces, part_pieces, len(kept))


def text_features(
    model: TokenClassifier, texts: Iterable[ScoredText], reading: Reading = TAGGING
) -> Iterator[Window[_Place]]:
    """The model's inputs for each window of each text."""
    for text in texts:
        yield from _windows(model, text, range(len(text.words)), reading)


def score_words(
    model: TokenClassifier, texts: Iterable[ScoredText], threads: int | None, reading: Reading = TAGGING
) -> Iterator[ScoredText]:
    """Each text that has words, once its scores are filled in. They come in any order."""
    main_head, *other_heads = model.backend.heads
    for (_, place), outputs in model.backend.classify(text_features(model, texts, reading), threads):
        text, pieces, scores = place.text, place.pieces, outputs[main_head]
        if not text.scores.size:
            text.scores = np.full((len(text.words), scores.shape[1]), np.nan, np.float32)
        text.scores[list(pieces)] = scores[list(pieces.values())]
        for head in other_heads:
            by_word = text.part_scores.setdefault(head, {})
            for word, part_pieces in place.part_pieces.items():
                by_word[word] = outputs[head][part_pieces]
        report_words(model.backend, place.kept)
        text.words_left -= place.kept
        if not text.words_left:
            yield text
