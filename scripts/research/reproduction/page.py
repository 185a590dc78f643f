"""The page that sets our figures beside the published ones, with its plot, from the stored results."""

import io
from pathlib import Path
from statistics import fmean, stdev

from jinja2 import Environment, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hf_truecase.storage.writing import atomic_write

from .claims import Results, scores_of, verdicts
from .experiments import BERT, TaggerRun
from .tables import CORPUS_NAMES, TABLES, Cell, Table, runs_of

_TEMPLATE = Path(__file__).with_name("page.md")
# A panel's table, and the position of its C column.
_PANELS = {
    "CoNLL, 2020": ("2020-6", 0),
    "GUM, 2020": ("2020-6", 2),
    "WNUT17, 2020": ("2020-6", 4),
    "CoNLL, 2019": ("2019-ner", 0),
}
_MARKERS = "osD^vP"


def cased_against_lower(results: Results) -> bytes:
    figure = Figure((9, 8.5), layout="constrained")
    for axes, (title, (table, column)) in zip(figure.subplots(2, 2).flat, _PANELS.items(), strict=True):
        pairs = {name: cells[column : column + 2] for name, cells in TABLES[table].rows.items() if cells[column]}
        keys = []
        for index, (name, pair) in enumerate(pairs.items()):
            cells, marker, colour = list(filter(None, pair)), _MARKERS[index], f"C{index}"
            axes.scatter(*([cell.published] for cell in cells), 55, "none", marker=marker, edgecolors=colour)
            if all(ours := [scores_of(cell, results) for cell in cells]):
                axes.scatter(*([fmean(scores)] for scores in ours), 55, colour, marker=marker)
            keys.append(Line2D([], [], marker=marker, color=colour, linestyle="", label=name))
        axes.autoscale_view()
        axes.margins(0.15)
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        axes.axline((0, 0), slope=1, color="0.7", linewidth=1, zorder=0)
        axes.set(title=title, xlabel="F1 as written", ylabel="F1 lower-cased", **limits)
        axes.legend(
            handles=keys, fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, frameon=False
        )
    figure.suptitle(
        "Filled marks are ours, and hollow ones published. On the grey line, case makes no difference.", size="medium"
    )
    image = io.BytesIO()
    # So that the same results give the same file.
    with rc_context({"svg.hashsalt": "hf-truecase", "svg.fonttype": "none"}):
        figure.savefig(image, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return image.getvalue()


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


def _gaps(results: Results) -> list[tuple[str, float]]:
    """For the NER figures whose data and encoder are the paper's own: ours minus theirs."""
    gaps = {}
    for cells in (*TABLES["2020-6"].rows.values(), *(cells[:1] for cells in TABLES["2020-8"].rows.values())):
        for cell in filter(None, cells):
            run, scores = cell.runs[0], scores_of(cell, results)
            if isinstance(run, TaggerRun) and run.vectors == BERT and run.corpus != "genres" and scores:
                name = f"{CORPUS_NAMES[run.corpus]}, `{run.case_vectors}`"
                gaps[name] = name, fmean(scores) - (cell.published or 0)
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
