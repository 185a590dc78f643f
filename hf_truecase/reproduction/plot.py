"""Each tagger's score on text as written against its score on lower-cased text."""

import io
from statistics import fmean

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .claims import Results, scores_of
from .tables import TABLES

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
