"""The casing counts of words and phrases in a corpus, for the whole of it and without each of its folds."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np

from ...models.case_counts import CaseCounts
from ...models.letter_case import lower
from ...models.phrase_counts import PATTERNS, PHRASE_LENGTHS, PhraseCounts, encode_counts, phrase_keys, word_hash
from ...models.words import goes_on_after, split_words

# A model would trust counts too much if they included the very text that it trains on. So documents are dealt into
# folds, and each fold is read with the counts of all the others.
FOLDS = 8
MOST_PHRASES = 2_000_000


class CountedCorpus:
    """Every word of a corpus, as the number of its spelling."""

    def __init__(self, passages: Iterable[tuple[str, int]]) -> None:
        """Takes each passage's text and fold."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        words, lengths, folds = array("i"), [], []
        for text, fold in passages:
            row = split_words(text)
            words.extend(map(numbers.__getitem__, row))
            lengths.append(len(row))
            folds.append(fold)
        self.spellings = list(numbers)
        self.words = np.frombuffer(words, np.intc)
        self.folds = np.repeat(np.array(folds, np.int8), lengths)
        self.is_first = np.zeros(len(words) + 1, bool)
        self.is_first[np.cumsum([0, *lengths])] = True
        self.is_first = self.is_first[:-1]
        goes_on = np.fromiter(map(goes_on_after, self.spellings), bool)
        # Where a word's case says something about the word, and not about its place in the sentence.
        self.is_telling = np.roll(goes_on[self.words], 1) & ~self.is_first

    def spelling_counts(self, without_fold: int | None = None) -> Counter[str]:
        kept = self.is_telling if without_fold is None else self.is_telling & (self.folds != without_fold)
        counts = np.bincount(self.words[kept], minlength=len(self.spellings)).tolist()
        return Counter({spelling: seen for spelling, seen in zip(self.spellings, counts, strict=True) if seen})

    def word_counts(self, min_count: int) -> Iterator[CaseCounts]:
        """Of the whole corpus, and then without each fold."""
        return (CaseCounts.from_spellings(self.spelling_counts(fold), min_count) for fold in (None, *range(FOLDS)))

    def phrase_counts(self, limit: int, merged_with: PhraseCounts | None = None) -> Iterator[PhraseCounts]:
        """The same for the `limit` phrases whose case is least to be guessed from the counts of their own words.

        Once merged, a word has other counts. So a phrase is then also wanted if it has a capital, or an older count.
        """
        keys, patterns, surprises, folds = map(np.concatenate, zip(*self._phrases(), strict=True))
        if merged_with is not None:
            surprises += (patterns > 0) | np.isin(keys, merged_with.keys)
        distinct, numbers = np.unique(keys, return_inverse=True)
        totals = np.bincount(numbers, surprises, len(distinct))
        least = np.partition(totals, -limit - 1)[-limit - 1] if limit < len(totals) else 0.0
        is_kept = totals > least
        at = is_kept[numbers]
        numbers, distinct = (np.cumsum(is_kept) - 1)[numbers[at]], distinct[is_kept]
        patterns, surprises, folds = patterns[at], surprises[at], folds[at]
        for fold in (-1, *range(FOLDS)):
            at = folds != fold
            # Chosen afresh, or a phrase's mere presence would tell of the fold that was left out.
            is_kept = np.bincount(numbers[at], surprises[at], len(distinct)) > least
            counts = np.bincount(numbers[at] * PATTERNS + patterns[at], minlength=len(distinct) * PATTERNS)
            yield PhraseCounts(distinct[is_kept], encode_counts(counts.reshape(-1, PATTERNS)[is_kept]))

    def _phrases(self) -> Iterator[tuple[np.ndarray, ...]]:
        """For each length, every phrase's key, case pattern, surprise and fold."""
        lowered = list(map(lower, self.spellings))
        hashes = np.fromiter(map(word_hash, lowered), np.uint32)
        has_capital = np.fromiter(map(str.__ne__, lowered, self.spellings), bool)
        seen = np.bincount(self.words[self.is_telling], minlength=len(lowered))
        word = np.unique(hashes, return_inverse=True)[1]
        in_this_case = np.bincount(2 * word + has_capital, seen)[2 * word + has_capital]
        surprise = np.log((np.bincount(word, seen)[word] + 0.1) / (in_this_case + 0.1)).astype(np.float32)
        for length in PHRASE_LENGTHS:
            keys = phrase_keys(hashes[self.words], length)
            first, last = slice(len(keys)), slice(length - 1, None)
            is_kept = self.is_telling[first] & self.is_telling[last]
            for inner in range(1, length - 1):
                is_kept &= ~self.is_first[inner : inner + len(keys)]
            starts, ends = self.words[first][is_kept], self.words[last][is_kept]
            patterns = 2 * has_capital[starts].astype(np.int8) + has_capital[ends]
            yield keys[is_kept], patterns, surprise[starts] + surprise[ends], self.folds[first][is_kept]
