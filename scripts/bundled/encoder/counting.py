"""What the whole corpus says of each word and piece, which a model would be slow to learn."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from hf_truecase.models.case_counts import WORD_CLASSES, CaseCounts, word_class
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import split_words
from hf_truecase.scripting import option
from hf_truecase.text.marks import COMMA, FULL_STOP, MARKS, mark_of, written_words

from .corpus import Source, read_sources

PIECE_FEATURES_FILE = "piece_features.npy"
_SPACED_MARK = re.compile(r"\s+(?=[?!:;»])")
_CLOSERS = "\"'”’»)]"
# So many sightings that follow the corpus's own shares are added to each piece's counts. Marks need more, or a rare
# piece's features would give away the very marks that the model is trained on.
_CASE_SMOOTHING, _MARK_SMOOTHING = 8, 60

# How often each word, with its punctuation, follows each mark.
WordCounts = Counter[tuple[int, str]]


@dataclass
class CountingArguments:
    text_dir: str = option(MISSING, "The training text.")
    output_dir: str = option(MISSING, "For the pieces' features, and each language's counts of spellings.")
    tokenizer: str | None = option(None, "The encoder's tokenizer.json, for a run so short that it needs features.")
    min_count: int = option(2, "Rarer words are left out of the counts of spellings.")


def count_words(sources: Iterable[Source]) -> WordCounts:
    """A paragraph's first word counts as following a full stop, and so does one after a colon."""
    after_sign: Counter[tuple[str, str]] = Counter()
    for source in sources:
        for line in source.lines:
            words = _SPACED_MARK.sub("", line).split()
            after_sign.update((before.rstrip(_CLOSERS)[-1:], word) for before, word in pairwise([".", *words]))
    counts: WordCounts = Counter()
    for (sign, word), count in after_sign.items():
        counts[FULL_STOP if sign == ":" else mark_of(sign), word] += count
    return counts


def spellings_within_sentences(counts: WordCounts) -> Counter[str]:
    """A word that opens a sentence or a quotation says nothing of its own case."""
    spellings: Counter[str] = Counter()
    for (mark_before, written), count in counts.items():
        for place, word in enumerate(split_words(written)):
            may_open = mark_before > COMMA or not written[0].isalnum()
            if word.isalnum() and not word.isdigit() and not (may_open and place <= (not written[0].isalnum())):
                spellings[word] += count
    return spellings


def _log_shares(counts: np.ndarray, smoothing: int) -> np.ndarray:
    """For each row, how far its share of each class is from that of all rows."""
    overall = (counts.sum(0) + 1) / (counts.sum() + counts.shape[1])
    shares = (counts + smoothing * overall) / (counts.sum(1, keepdims=True) + smoothing)
    return np.log(shares / overall)


def piece_features(tokenizer: Tokenizer, counts: WordCounts, spellings: Counter[str]) -> np.ndarray:
    """For each piece: the case of the words that it starts, the marks before them, and those after words it ends."""
    size = tokenizer.get_vocab_size()
    case, before, after = np.zeros((size, WORD_CLASSES)), np.zeros((size, len(MARKS))), np.zeros((size, len(MARKS)))
    words = {key: word for key in counts for word in written_words(key[1])}
    texts = list({lower(text) for text in (*spellings, *(word.word for word in words.values()))})
    encodings = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
    pieces = {text: encoding.ids or [0] for text, encoding in zip(texts, encodings, strict=True)}
    for spelling, count in spellings.items():
        case[pieces[lower(spelling)][0], word_class(spelling)] += count
    for key, word in words.items():
        ids = pieces[lower(word.word)]
        before[ids[0], key[0]] += counts[key]
        after[ids[-1], mark_of(word.after)] += counts[key]
    shares = _log_shares(case, _CASE_SMOOTHING), *(_log_shares(marks, _MARK_SMOOTHING) for marks in (before, after))
    return np.hstack(shares).astype(np.float32)


def read_case_counts(folder: str | Path, languages: Iterable[str]) -> dict[str, CaseCounts]:
    """As `count_corpus` wrote them."""
    counts = {}
    for language in languages:
        counts[language] = CaseCounts.from_dict(json.loads((Path(folder) / f"{language}.json").read_bytes()))
    return counts


def _by_language(sources: Sequence[Source]) -> dict[str, list[Source]]:
    groups = defaultdict(list)
    for source in sources:
        if not source.is_tokenised:
            groups[source.language].append(source)
    return groups


def count_corpus(arguments: CountingArguments) -> None:
    """Count spellings and marks over all of the text."""
    output = Path(arguments.output_dir)
    output.mkdir(parents=True, exist_ok=True)
    all_counts: WordCounts = Counter()
    all_spellings: Counter[str] = Counter()
    for language, sources in _by_language(read_sources(arguments.text_dir)).items():
        counts = count_words(sources)
        spellings = spellings_within_sentences(counts)
        stored = CaseCounts.from_spellings(spellings, arguments.min_count).to_dict()
        (output / f"{language}.json").write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")
        all_counts.update(counts)
        all_spellings.update(spellings)
    if arguments.tokenizer:
        tokenizer = Tokenizer.from_file(arguments.tokenizer)
        np.save(output / PIECE_FEATURES_FILE, piece_features(tokenizer, all_counts, all_spellings))
