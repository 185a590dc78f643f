"""A bar chart in SVG. Every bar has its name and value beside it, so none depends on its colour."""

from collections.abc import Mapping
from html import escape

_COLOURS = ("#1f5fa8", "#e08a1e", "#2e8b57", "#8e5bb5", "#b8413b", "#666666")
_NAME_WIDTH, _BAR_WIDTH, _ROW, _GAP = 110, 520, 22, 14


def bar_chart(groups: Mapping[str, Mapping[str, float]], description: str) -> str:
    """A headed group of bars for each entry. Values are fractions, on a scale from 0 to 100%."""
    shapes, top = [], 0
    for index, (heading, values) in enumerate(groups.items()):
        shapes.append(f'<text y="{top + 15}" font-weight="700">{escape(heading)}</text>')
        for name, value in values.items():
            top += _ROW
            length = round(_BAR_WIDTH * value, 1)
            bar = f'<rect x="{_NAME_WIDTH}" y="{top + 2}" height="{_ROW - 5}"'
            shapes += [
                f'<text x="{_NAME_WIDTH - 8}" y="{top + 15}" text-anchor="end">{escape(name)}</text>',
                f'{bar} width="{_BAR_WIDTH}" fill="#eee"/>',
                f'{bar} width="{length}" fill="{_COLOURS[index % len(_COLOURS)]}"/>',
                f'<text x="{_NAME_WIDTH + _BAR_WIDTH + 8}" y="{top + 15}">{100 * value:.1f}</text>',
            ]
        top += _ROW + _GAP
    width = _NAME_WIDTH + _BAR_WIDTH + 50
    frame = f'width="{width}" viewBox="0 0 {width} {top}" role="img" aria-label="{escape(description)}"'
    return f"<svg {frame}>{''.join(shapes)}</svg>\n"
