"""The page of `hf-truecase evaluate --report`."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import PurePath
from typing import Any

from ..models.words import joined_spans
from .chart import bar_chart
from .html_page import PAGE_END, highlighted, page_bytes, page_start
from .score_table import HEADLINES, casing_name, score_cells


def _score_table(report: dict[str, Any]) -> str:
    header, *rows = ([escape(cell) for cell in row] for row in score_cells(report))
    lines = [f"<tr><th>{'</th><th>'.join(header)}</th></tr>"]
    lines += [f"<tr><th>{name}</th><td>{'</td><td>'.join(cells)}</td></tr>" for name, *cells in rows]
    return f'<table class="scores">{"".join(lines)}</table>\n'


def _changed_sentences(report: dict[str, Any]) -> Iterator[str]:
    count, shown = report["examples"]["changed"], report["examples"]["sentences"]
    yield "<h3>Sentences whose tags change with their casing</h3>\n"
    yield f"<p>{count} of {report['sentences']}.{f' The first {len(shown)} follow.' * (count > len(shown))}</p>\n"
    for versions in shown:
        yield '<table class="example">'
        for name, (tokens, found) in versions.items():
            places = joined_spans(tokens)
            spans = ((places[start][0], places[end - 1][1], label, "") for label, start, end in found)
            text = highlighted(" ".join(tokens), spans)
            yield f'<tr><th>{casing_name(name)}</th><td class="text" dir="auto">{text}</td></tr>'
        yield "</table>\n"


def _commonest_errors(report: dict[str, Any]) -> Iterator[str]:
    yield f"<h3>Commonest errors, with input {casing_name(report['examples']['casing'])}</h3>\n"
    if not report["examples"]["errors"]:
        yield "<p>None.</p>\n"
        return
    yield "<table><tr><th>Times</th><th>Right</th><th>Written</th><th>In context</th></tr>\n"
    for error in report["examples"]["errors"]:
        right, written = escape(error["right"]), escape(error["written"])
        contexts = "".join(
            f'<p class="text" dir="auto">{escape(before)} <mark>{written}</mark> {escape(after)}</p>'
            for before, after in error["contexts"]
        )
        yield f"<tr><td>{error['count']}</td><td>{right}</td><td>{written}</td><td>{contexts}</td></tr>\n"
    yield "</table>\n"


def report_page(reports: Sequence[dict[str, Any]], files: Sequence[str]) -> bytes:
    """`reports` are of one task."""
    task, metric = reports[0]["task"], reports[0]["metric"]
    title = f"{HEADLINES[task][0].upper()}{HEADLINES[task][1:]} in each casing"
    bars = {
        report["model"]: {casing_name(casing): scores[metric] for casing, scores in report["casings"].items()}
        for report in reports
    }
    parts = [page_start(title), f"<h1>{title}</h1>\n"]
    parts += [f"<p>On {escape(', '.join(PurePath(file).name for file in files))}.</p>\n", bar_chart(bars, title)]
    for report in reports:
        parts += [f"<h2>{escape(report['model'])}</h2>\n", _score_table(report)]
    for report in reports:
        parts.append(f"<h2>Examples: {escape(report['model'])}</h2>\n")
        parts += _commonest_errors(report) if task == "truecase" else _changed_sentences(report)
    return page_bytes("".join([*parts, PAGE_END]))
