"""A truecaser's casing counts, with those of more text added or with the rarest dropped."""

from bisect import bisect_left

import numpy as np

from ...models.case_counts import LEVELS_PER_DOUBLING, MIXED_WORD, WORD_CLASSES, ZERO_LEVEL, CaseCounts
from ...models.featurisers import TruecaserFeaturiser
from ...models.phrase_counts import PhraseCounts, decode_counts, encode_counts

# A user's text is small beside a model's corpus, but says more about their next text. Chosen on loan agreements.
_MOST_WEIGHT = 100.0
_MOST_SHARE = 0.1


def _word_table(counts: CaseCounts) -> np.ndarray:
    levels = np.frombuffer(counts.levels.encode("ascii"), np.uint8).reshape(-1, WORD_CLASSES) - ZERO_LEVEL
    return 2 ** (levels / LEVELS_PER_DOUBLING) - 1


def _merged_words(old: CaseCounts, new: CaseCounts, weight: float) -> CaseCounts:
    places = np.array([bisect_left(old.words, word) for word in new.words], int)
    is_new = np.array([old.words[at : at + 1] != [word] for at, word in zip(places, new.words, strict=True)], bool)
    table, added = _word_table(old), _word_table(new) * weight
    is_outweighed = np.insert(table, len(table), 0, 0)[places, MIXED_WORD] <= added[:, MIXED_WORD]
    preferred = (word for word, wins in zip(new.words, is_new | is_outweighed, strict=True) if wins)
    spellings = old.mixed_spellings | {
        word: new.mixed_spellings[word] for word in preferred if word in new.mixed_spellings
    }
    table[places[~is_new]] += added[~is_new]
    table = np.insert(table, places[is_new], added[is_new], 0)
    levels = np.rint(LEVELS_PER_DOUBLING * np.log2(1 + table)).astype(np.uint8) + ZERO_LEVEL
    words = sorted([*old.words, *(new.words[index] for index in np.flatnonzero(is_new))])
    return CaseCounts(words, levels.tobytes().decode("ascii"), spellings)


def _merged_phrases(old: PhraseCounts | None, new: PhraseCounts | None, weight: float) -> PhraseCounts | None:
    if old is None or new is None:
        return old or new
    places = old.keys.searchsorted(new.keys)
    is_known = np.isin(new.keys, old.keys, assume_unique=True)
    counts = decode_counts(new.codes) * weight
    counts[is_known] += decode_counts(old.codes[places[is_known]])
    codes, added = old.codes.copy(), encode_counts(counts)
    codes[places[is_known]] = added[is_known]
    places = places[~is_known]
    return PhraseCounts(np.insert(old.keys, places, new.keys[~is_known]), np.insert(codes, places, added[~is_known]))


def with_counts(old: TruecaserFeaturiser, words: CaseCounts, phrases: PhraseCounts | None) -> TruecaserFeaturiser:
    """A small text counts several times over, so that it can outweigh the corpus on its own terms."""
    share = _word_table(words).sum() / max(_word_table(old.counts).sum(), 1)
    weight = float(np.clip(_MOST_SHARE / max(share, 1e-9), 1, _MOST_WEIGHT))
    merged = _merged_words(old.counts, words, weight), _merged_phrases(old.phrases, phrases, weight)
    return TruecaserFeaturiser(old.characters, old.pieces, *merged)


def pruned(featuriser: TruecaserFeaturiser, min_count: int, most_phrases: int | None) -> TruecaserFeaturiser:
    """The phrases that stay are those most often seen with a capital, and least often without."""
    counts, phrases = featuriser.counts, featuriser.phrases
    if min_count > 1:
        kept = np.flatnonzero(_word_table(counts).sum(1).round() >= min_count).tolist()
        words = [counts.words[index] for index in kept]
        levels = "".join(counts.levels[WORD_CLASSES * index : WORD_CLASSES * (index + 1)] for index in kept)
        mixed = {word: counts.mixed_spellings[word] for word in words if word in counts.mixed_spellings}
        counts = CaseCounts(words, levels, mixed)
    if phrases is not None and most_phrases is not None:
        seen = decode_counts(phrases.codes)
        best = np.sort(np.argsort(-(seen[:, 1:].sum(1) ** 2) / (seen.sum(1) + 1), kind="stable")[:most_phrases])
        phrases = PhraseCounts(phrases.keys[best], phrases.codes[best])
    return TruecaserFeaturiser(featuriser.characters, featuriser.pieces, counts, phrases)
