"""Whether each claim of the papers held, by rules that do not depend on the results."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, variance
from typing import NamedTuple

import numpy as np
from scipy import stats

from hf_truecase.text.casings import AS_WRITTEN, LOWER_CASE

from .experiments import BERT, BIASED, STATIC, Result
from .tables import CORPUS_NAMES, SCENARIOS_2019, Cell, tagger_2019, tagger_2020

HELD, FAILED, INCONCLUSIVE, NOT_RUN = "held", "failed", "inconclusive", "not run yet"
_GOLD_CORPORA = ("conll", "wnut")
_LARGE_SHARE = 1 / 3
# What two runs of one seed each must differ by.
_MARGINS = {"conll": 0.5, "pos": 0.1, "tweets": 2.0}
_MIXING = ("concat", "mixed")

Results = Mapping[str, Result]


class Evidence(NamedTuple):
    test: str
    figure: str = ""
    outcome: str = NOT_RUN


@dataclass
class Verdict:
    claim: str
    evidence: list[Evidence]

    @property
    def outcome(self) -> str:
        outcomes = {part.outcome for part in self.evidence}
        return next((outcome for outcome in (FAILED, NOT_RUN, INCONCLUSIVE) if outcome in outcomes), HELD)


def scores_of(cell: Cell, results: Results) -> list[float]:
    """One for each of its runs that has finished."""
    finished = (results[run.name].scores for run in cell.runs if run.name in results)
    return [scores[cell.score] for scores in finished if cell.score in scores]


def _mean(cell: Cell, results: Results) -> float:
    """NaN until all its runs have finished."""
    return fmean(scores) if len(scores := scores_of(cell, results)) == len(cell.runs) else math.nan


def half_interval(first: Sequence[float], second: Sequence[float]) -> float:
    """Half the width of Welch's 95% interval for the difference of two means."""
    if not variance(first) + variance(second):
        return 0.0
    # SciPy warns of lost precision where one side's scores are all the same.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    return float(high - low) / 2


def _judge(test: str, figure: str, gain: float, margin: float = 0.0) -> Evidence:
    outcome = HELD if gain > margin else FAILED if gain < -margin else INCONCLUSIVE
    return Evidence(test) if math.isnan(gain) else Evidence(test, figure, outcome)


def _beats(test: str, better: Cell, worse: Cell, results: Results) -> Evidence:
    gain = _mean(better, results) - _mean(worse, results)
    margin = gain if math.isnan(gain) else half_interval(scores_of(better, results), scores_of(worse, results))
    return _judge(test, f"{gain:+.1f} ({gain - margin:+.1f} to {gain + margin:+.1f})", gain, margin)


def _uncased(corpus: str, vectors: str, case_vectors: str, source: str = BIASED) -> Cell:
    return Cell(tagger_2020(corpus, vectors, "uncased", case_vectors, source), LOWER_CASE)


def _collapse(results: Results) -> Iterator[Evidence]:
    for corpus in _GOLD_CORPORA:
        plain, helped = (tagger_2020(corpus, STATIC, "cased", case_vectors) for case_vectors in ("none", "fixed"))
        cells = Cell(plain, AS_WRITTEN), Cell(plain, LOWER_CASE), Cell(helped, LOWER_CASE)
        cased, lowered, recovered = (_mean(cell, results) for cell in cells)
        for test, part, whole in (
            ("lower case costs over a third of the F1", cased - lowered, cased),
            ("case vectors win back over a third of that", recovered - lowered, cased - lowered),
        ):
            surplus = -1 if whole <= 0 else part - _LARGE_SHARE * whole
            yield _judge(f"{CORPUS_NAMES[corpus]}: {test}", f"{part:.1f} of {whole:.1f}", surplus)


def _case_vectors(results: Results) -> Iterator[Evidence]:
    for vectors, name in ((STATIC, "static vectors"), (BERT, "BERT")):
        for corpus in _GOLD_CORPORA:
            helped, plain = (_uncased(corpus, vectors, case_vectors) for case_vectors in ("fixed", "none"))
            yield _beats(f"{CORPUS_NAMES[corpus]}, {name}: with them against without", helped, plain, results)


def _entity_bias(results: Results) -> Iterator[Evidence]:
    for rival in ("wiki", "conll"):
        test = f"CoNLL, static vectors: the CC truecaser against the {CORPUS_NAMES[rival]} one"
        ours, theirs = (_uncased("conll", STATIC, "fixed", source) for source in (BIASED, rival))
        evidence = _beats(test, ours, theirs, results)
        if _mean(Cell(theirs.runs, "char_f1"), results) <= _mean(Cell(ours.runs, "char_f1"), results):
            evidence = Evidence(f"{test}, whose character F1 is not higher", evidence.figure, INCONCLUSIVE)
        yield evidence


def _mixed_case(results: Results) -> Iterator[Evidence]:
    for corpus, name in (("conll", "NER"), ("pos", "POS")):
        test = f"{name}, mean of C and U: the better of scenarios 3 and 3.5 against the best other"
        means: dict[bool, list[float]] = {True: [], False: []}
        for scenario, *casings in SCENARIOS_2019.values():
            cells = (Cell(tagger_2019(corpus, scenario), casing) for casing in casings)
            means[scenario in _MIXING].append(fmean(_mean(cell, results) for cell in cells))
        gain = float(np.max(means[True]) - np.max(means[False]))
        yield _judge(test, f"{gain:+.2f}", gain, _MARGINS[corpus])
    cells = (Cell(tagger_2019("conll", scenario), f"tweets/{AS_WRITTEN}") for scenario in ("concat", "cased"))
    mixed, cased = (_mean(cell, results) for cell in cells)
    yield _judge("Tweets: scenario 3 against scenario 1", f"{mixed - cased:+.1f}", mixed - cased, _MARGINS["tweets"])


def _scratch(results: Results) -> Iterator[Evidence]:
    for rival in ("fixed", "finetuned"):
        scratch, other = (_uncased("wnut", BERT, regime) for regime in ("scratch", rival))
        yield _beats(f"WNUT17, BERT: scratch against {rival}", scratch, other, results)


_CLAIMS: dict[str, Callable[[Results], Iterator[Evidence]]] = {
    "On CoNLL and WNUT17 a cased tagger collapses on lower-case text, "
    "and case vectors recover much of the loss": _collapse,
    "Case vectors help an uncased tagger, with static vectors and with BERT": _case_vectors,
    "The entity-biased truecaser helps more than one with a higher character F1": _entity_bias,
    "Training on cased plus lower-cased data gives the best average, for NER and POS, and helps on tweets": _mixed_case,
    "A truecaser trained from scratch with the tagger is best on WNUT17": _scratch,
}


def verdicts(results: Results) -> list[Verdict]:
    return [Verdict(claim, list(judge(results))) for claim, judge in _CLAIMS.items()]
