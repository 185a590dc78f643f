"""An evaluation's scores as a table, and as a web page."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from statistics import fmean

from ..documents.pages import page_bytes, template
from .scoring import Scores

HEADLINES = {"ner": "span F1", "pos": "accuracy", "truecase": "word F1", "punctuation": "punctuation F1"}
_OTHER_F1 = {"untyped": "untyped F1", "characters": "character F1", "with_first_words": "F1 with first words"}
_OTHER_F1 |= {"ends": "sentence ends F1", "case": "case word F1", "without_times": "punctuation F1 without times"}


def casing_name(casing: str) -> str:
    """As a reader sees it, such as `as written`."""
    return casing.replace("_", " ")


def _shares(report: Scores) -> Iterator[tuple[str, list[float]]]:
    casings, metric = list(report["casings"].values()), report["metric"]
    yield HEADLINES[report["task"]], [scores[metric] for scores in casings]
    for name in ("precision", "recall"):
        if name in casings[0]:
            yield name, [scores[name] for scores in casings]
    for part, name in _OTHER_F1.items():
        if part in casings[0]:
            yield name, [scores[part]["f1"] for scores in casings]
    for kind in ("type", "genre"):
        groups = casings[0].get(f"by_{kind}", {})
        for name in groups if len(groups) > 1 else ():
            yield f"{kind} {name}", [scores[f"by_{kind}"][name][metric] for scores in casings]
    for band in casings[0].get("by_score", {}):
        if all(scores["by_score"][band]["entities"] for scores in casings):
            yield f"right if scored {band}", [scores["by_score"][band]["precision"] for scores in casings]


def score_cells(report: Scores) -> list[list[str]]:
    """A header and rows, with a column for each casing. All but the counts of errors are percentages."""
    unit = "texts" if report["task"] == "punctuation" else "sentences"
    table = [[f"{report['sentences']} {unit}", *map(casing_name, report["casings"]), "average"]]
    for name, values in _shares(report):
        table.append([name, *(f"{100 * value:.1f}" for value in (*values, fmean(values)))])
    errors = [scores["errors"] for scores in report["casings"].values() if "errors" in scores]
    if errors:
        table.append(["wrong words", *(f"{count:.0f}" for count in (*errors, fmean(errors)))])
    return table


def score_table(report: Scores) -> str:
    """`score_cells` as aligned text."""
    table = score_cells(report)
    width = max(len(row[0]) for row in table)
    lines = []
    for name, *cells in table:
        lines.append(name.ljust(width) + "".join(cell.rjust(12) for cell in cells))
    return "\n".join(lines)


def report_page(reports: Sequence[Scores], files: Sequence[str]) -> bytes:
    """`reports` are of one task."""
    headline = HEADLINES[reports[0]["task"]]
    title, names = f"{headline[0].upper()}{headline[1:]} in each casing", [PurePath(file).name for file in files]
    page = template("report.html")
    return page_bytes(
        page.render(title=title, files=names, reports=reports, score_cells=score_cells, casing_name=casing_name)
    )
