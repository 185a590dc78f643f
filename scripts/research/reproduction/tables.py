"""The papers' tables: each published figure, and the runs and score that stand beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hf_truecase.text.casings import AS_WRITTEN, LOWER_CASE, TRUECASED

from .experiments import BERT, BIASED, ELMO, LARGE_WIKI, STATIC, RecipeRun, Run, TaggerRun, TruecaserRun

SEEDS = (1, 2, 3)
CORPUS_NAMES = {"conll": "CoNLL", "genres": "GUM", "wnut": "WNUT17", "pos": "EWT", "wiki": "Wiki", BIASED: "CC"}
_NER_CORPORA = ("conll", "genres", "wnut")
_TRUECASER_2019 = TruecaserRun("wiki", layers=2)
# GUM's genres, each with the nearest in OntoNotes and its published figures without and with the truecaser.
GENRES: dict[str, tuple[str, float | None, float | None]] = {
    "interview": ("broadcast conversation", 81.8, 83.7),
    "speech": ("broadcast news", 87.5, 88.6),
    "voyage": ("magazine", 79.5, 81.0),
    "news": ("newswire", 85.8, 86.6),
    "conversation": ("telephone", 69.6, 69.9),
    "vlog": ("web", 76.1, 76.6),
    **dict.fromkeys(("academic", "bio", "court"), ("", None, None)),
}


class Cell(NamedTuple):
    """Our figure is the mean of `score` over `runs`."""

    runs: Sequence[Run]
    score: str
    published: float | None = None


@dataclass
class Table:
    """Each row has a cell for each column after the first, or None where the paper has none."""

    title: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Cell | None]]

    @property
    def runs(self) -> list[Run]:
        return [run for cells in self.rows.values() for cell in cells if cell for run in cell.runs]


def tagger_2020(corpus: str, vectors: str, scenario: str, case_vectors: str, source: str = BIASED) -> list[TaggerRun]:
    """Three seeds where a claim rests on a small difference. GUM's entities are not gold, so none rests on them."""
    truecaser = TruecaserRun(source) if case_vectors in ("fixed", "finetuned") else None
    run = TaggerRun(corpus, vectors, scenario, case_vectors, truecaser)
    is_compared = scenario == "uncased" and case_vectors != "gold" and corpus != "genres"
    is_noisy = (corpus, scenario) == ("wnut", "cased")
    return [replace(run, seed=seed) for seed in SEEDS] if is_compared or is_noisy else [run]


def tagger_2019(corpus: str, scenario: str) -> list[TaggerRun]:
    truecaser = _TRUECASER_2019 if scenario in ("cased", "truecase_all") else None
    return [TaggerRun(corpus, ELMO, scenario, truecaser=truecaser)]


def _table_4() -> Table:
    corpora = ("genres", "conll", "wnut")
    rows: dict[str, list[Cell | None]] = {
        CORPUS_NAMES[source]: [
            Cell([TruecaserRun(source)], corpus, figure)
            for corpus, figure in zip((source, *corpora), figures, strict=True)
        ]
        for source, figures in (("wiki", (91.8, 79.9, 64.3, 47.0)), (BIASED, (81.9, 61.7, 57.3, 30.6)))
    }
    own = zip(corpora, (86.3, 81.9, 52.3), strict=True)
    rows["Each NER train set"] = [None, *(Cell([TruecaserRun(corpus)], corpus, figure) for corpus, figure in own)]
    columns = ["Trained on", "Its own test", *map(CORPUS_NAMES.__getitem__, corpora)]
    return Table("Table 4: truecasers, character F1", columns, rows)


def _table_5() -> Table:
    def row(case_vectors: str, source: str, ner: float, characters: float | None) -> list[Cell | None]:
        runs = tagger_2020("conll", STATIC, "uncased", case_vectors, source)
        return [Cell(runs, LOWER_CASE, ner), Cell(runs, "char_f1", characters) if characters else None]

    rows = {
        "None": row("none", "", 87.4, None),
        "Gold": row("gold", "", 90.4, 100),
        "Wiki": row("fixed", "wiki", 87.4, 63.7),
        "CC": row("fixed", BIASED, 88.3, 58.6),
        "CoNLL": row("fixed", "conll", 85.3, 81.9),
    }
    return Table("Table 5: uncased CoNLL, static vectors", ["Case vectors", "NER F1", "Character F1"], rows)


def _table_6() -> Table:
    published = {
        "Cased, static": (STATIC, "cased", "none", (90.2, 24.3, 87.3, 83.5, 41.0, 15.7)),
        "Cased, static + truecaser": (STATIC, "cased", "fixed", (90.3, 84.5, 87.0, 81.1, 43.7, 30.2)),
        "Cased + uncased, static": (STATIC, "concat", "none", (90.4, 87.9, 87.2, 84.3, 38.6, 34.8)),
        "Uncased, static + gold": (STATIC, "uncased", "gold", (None, 90.4, None, 86.9, None, 42.8)),
        "Uncased, static": (STATIC, "uncased", "none", (None, 87.3, None, 83.4, None, 41.1)),
        "Uncased, static + truecaser": (STATIC, "uncased", "fixed", (None, 88.3, None, 84.4, None, 43.2)),
        "Uncased, BERT": (BERT, "uncased", "none", (None, 91.0, None, 88.1, None, 46.1)),
        "Uncased, BERT + truecaser": (BERT, "uncased", "fixed", (None, 91.2, None, 88.1, None, 46.9)),
    }
    tests = [(corpus, casing) for corpus in _NER_CORPORA for casing in (AS_WRITTEN, LOWER_CASE)]
    rows = {
        name: [
            Cell(tagger_2020(corpus, vectors, scenario, case_vectors), casing, figure) if figure else None
            for (corpus, casing), figure in zip(tests, figures, strict=True)
        ]
        for name, (vectors, scenario, case_vectors, figures) in published.items()
    }
    columns = [f"{CORPUS_NAMES[corpus]} {'C' if casing == AS_WRITTEN else 'U'}" for corpus, casing in tests]
    return Table("Table 6: NER F1", ["Training and model", *columns], rows)


def _table_7() -> Table:
    rows = {
        genre + (f" ({theirs})" if theirs else ""): [
            Cell(tagger_2020("genres", STATIC, "uncased", case_vectors), f"genre/{genre}", figure)
            for case_vectors, figure in (("none", without), ("fixed", with_truecaser))
        ]
        for genre, (theirs, without, with_truecaser) in GENRES.items()
    }
    columns = ["GUM's genre (the nearest in OntoNotes)", "Without the truecaser", "With it"]
    return Table("Table 7: NER F1 by genre, uncased, static vectors", columns, rows)


def _table_8() -> Table:
    published = {"fixed": (46.9, 30.6), "finetuned": (46.3, 52.3), "scratch": (47.7, 36.2)}
    rows = {
        regime.capitalize(): [
            Cell(tagger_2020("wnut", BERT, "uncased", regime), score, figure)
            for score, figure in zip((LOWER_CASE, "char_f1"), figures, strict=True)
        ]
        for regime, figures in published.items()
    }
    return Table("Table 8: uncased WNUT17, BERT", ["Truecaser", "NER F1", "Character F1"], rows)


def _truecaser_2019() -> Table:
    published = {
        "Wiki test": ("wiki", 93.01),
        "CoNLL train": ("conll/train", 78.85),
        "CoNLL test": ("conll", 77.35),
        "EWT train (Penn Treebank 01-18)": ("pos/train", 86.91),
        "EWT test (Penn Treebank 22-24)": ("pos", 86.22),
    }
    large = TruecaserRun(LARGE_WIKI, layers=2)
    rows = {
        name: [Cell([large], LARGE_WIKI if key == "wiki" else key, figure), Cell([_TRUECASER_2019], key)]
        for name, (key, figure) in published.items()
    }
    return Table("The truecaser", ["Test set", "Word F1", "On 1.44M tokens, as in scenarios 4 and 5"], rows)


# Each row's scenario, and the casing of the input that it gives the model for C and for U.
SCENARIOS_2019 = {
    "1. Cased": ("cased", AS_WRITTEN, LOWER_CASE),
    "2. Uncased": ("uncased", LOWER_CASE, LOWER_CASE),
    "3. Cased + uncased": ("concat", AS_WRITTEN, LOWER_CASE),
    "3.5. Half mixed": ("mixed", AS_WRITTEN, LOWER_CASE),
    "4. Truecased test": ("cased", TRUECASED, TRUECASED),
    "5. Truecased train and test": ("truecase_all", TRUECASED, TRUECASED),
}
_NER_2019 = (92.45, 89.32, 91.67, 91.68, 82.93, 90.25), (34.46, 89.32, 89.31, 89.05, 82.93, 90.25)
_POS_2019 = (97.85, 97.45, 97.79, 97.85, 95.21, 97.38), (88.66, 97.45, 97.35, 97.36, 95.21, 97.38)


def _scenarios(title: str, corpus: str, cased: Sequence[float], uncased: Sequence[float]) -> Table:
    rows = {
        name: [Cell(tagger_2019(corpus, scenario), *pair) for pair in zip(casings, figures, strict=True)]
        for (name, (scenario, *casings)), *figures in zip(SCENARIOS_2019.items(), cased, uncased, strict=True)
    }
    return Table(title, ["Scenario", "C", "U"], rows)


def _tweets() -> Table:
    figures = (58.63, 53.13, 66.14, 64.69, 58.22, 62.66)
    rows = {
        name: [Cell(tagger_2019("conll", scenario), f"tweets/{casing}", figure)]
        for (name, (scenario, casing, _)), figure in zip(SCENARIOS_2019.items(), figures, strict=True)
    }
    return Table("Tweets: mention detection F1 of the CoNLL taggers", ["Scenario", "BTC section F"], rows)


def _recipes() -> Table:
    rows = {}
    for run in (RecipeRun("conll"), RecipeRun("wnut"), RecipeRun("wnut", opens_handles=True)):
        best = {"conll": 91.2, "wnut": 47.7}[run.corpus]
        runs = [replace(run, seed=seed) for seed in SEEDS]
        flag = " --open_handles" if run.opens_handles else ""
        rows[f"`{run.recipe}{flag}`"] = [Cell(runs, "dev"), Cell(runs, LOWER_CASE, best)]
    return Table("NER F1 on lower-cased text", ["Recipe", "Dev", "Test"], rows)


TABLES = {
    "2020-4": _table_4(),
    "2020-5": _table_5(),
    "2020-6": _table_6(),
    "2020-7": _table_7(),
    "2020-8": _table_8(),
    "2019-truecaser": _truecaser_2019(),
    "2019-ner": _scenarios("NER F1 on CoNLL", "conll", *_NER_2019),
    "2019-pos": _scenarios("POS accuracy on EWT", "pos", *_POS_2019),
    "2019-tweets": _tweets(),
    "recipes": _recipes(),
}


def runs_of(names: Sequence[str]) -> list[Run]:
    """Each run once. First seeds come first, so that the tables fill early."""
    runs = dict.fromkeys(run for name in names for run in TABLES[name].runs)
    return sorted(runs, key=lambda run: run.seed)
