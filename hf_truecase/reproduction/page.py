"""The page that sets our figures beside the published ones, from the stored results."""

from pathlib import Path
from statistics import fmean, stdev

from jinja2 import Environment, StrictUndefined

from ..formats.atomic import atomic_write
from .claims import Results, scores_of, verdicts
from .experiments import BERT, TaggerRun
from .plot import cased_against_lower
from .tables import CORPUS_NAMES, TABLES, Cell, Table, runs_of

_TEMPLATE = Path(__file__).with_name("page.md")
_TOLERANCES = {"conll": 1.5, "wnut": 3.0}


def _cell(cell: Cell | None, results: Results, digits: int) -> str:
    if cell is None:
        return ""
    scores = scores_of(cell, results)
    ours = f"**{fmean(scores):.{digits}f}**" if scores else "not run"
    if len(scores) > 1 and stdev(scores):
        ours += f" ±{stdev(scores):.{digits}f}"
    if 0 < len(scores) < len(cell.runs):
        ours += f", {len(scores)} of {len(cell.runs)} seeds"
    if not all(results[run.name].stopped_rising for run in cell.runs if run.name in results):
        ours += ", still rising"
    return ours if cell.published is None else f"{ours} ({cell.published:.{digits}f})"


def _markdown(table: Table, results: Results, digits: int) -> str:
    rows = [table.columns, ["---"] * len(table.columns)]
    rows += [[name, *(_cell(cell, results, digits) for cell in cells)] for name, cells in table.rows.items()]
    return "\n".join([f"### {table.title}", "", *(f"| {' | '.join(row)} |" for row in rows)])


def _gaps(results: Results) -> list[tuple[str, float, float]]:
    """For the NER figures whose data and encoder are the paper's own: ours minus theirs, and what is allowed."""
    gaps = {}
    for cells in (*TABLES["2020-6"].rows.values(), *(cells[:1] for cells in TABLES["2020-8"].rows.values())):
        for cell in filter(None, cells):
            run, scores = cell.runs[0], scores_of(cell, results)
            if isinstance(run, TaggerRun) and run.vectors == BERT and run.corpus in _TOLERANCES and scores:
                name = f"{CORPUS_NAMES[run.corpus]}, `{run.case_vectors}`"
                gaps[name] = name, fmean(scores) - (cell.published or 0), _TOLERANCES[run.corpus]
    return sorted(gaps.values())


def page_text(results: Results, plot: str) -> str:
    runs = runs_of(list(TABLES))
    finished = [results[run.name] for run in runs if run.name in results]
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        tables={name: _markdown(table, results, 2 if name == "2019-pos" else 1) for name, table in TABLES.items()},
        verdicts=verdicts(results),
        gaps=_gaps(results),
        plot=plot,
        planned=len(runs),
        finished=len(finished),
        cpu_runs=[result for result in finished if result.device == "cpu"],
        gpus=sorted({result.device for result in finished} - {"cpu"}),
    )


def write_page(results: Results, path: Path) -> None:
    plot = path.with_suffix(".svg")
    for target, content in ((plot, cased_against_lower(results)), (path, page_text(results, plot.name).encode())):
        with atomic_write(target) as file:
            file.write(content)
