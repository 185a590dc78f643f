"""An evaluation's scores as a table for the terminal."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

_HEADLINES = {"ner": "span F1", "pos": "accuracy", "truecase": "word F1"}


def _rows(report: dict[str, Any]) -> Iterator[tuple[str, list[float]]]:
    casings, metric = list(report["casings"].values()), report["metric"]
    yield _HEADLINES[report["task"]], [scores[metric] for scores in casings]
    for name in ("precision", "recall"):
        if name in casings[0]:
            yield name, [scores[name] for scores in casings]
    for part, name in (("untyped", "untyped F1"), ("characters", "character F1")):
        if part in casings[0]:
            yield name, [scores[part]["f1"] for scores in casings]
    for kind in ("type", "genre"):
        groups = casings[0].get(f"by_{kind}", {})
        for name in groups if len(groups) > 1 else ():
            yield f"{kind} {name}", [scores[f"by_{kind}"][name][metric] for scores in casings]


def score_table(report: dict[str, Any]) -> str:
    """Percentages, with a column for each casing."""
    table = [[f"{report['sentences']} sentences", *(name.replace("_", " ") for name in report["casings"]), "average"]]
    table += [[name, *(f"{100 * value:.1f}" for value in (*values, fmean(values)))] for name, values in _rows(report)]
    width = max(len(row[0]) for row in table)
    return "".join(f"{name:{width}}{''.join(f'{cell:>12}' for cell in cells)}\n" for name, *cells in table)
