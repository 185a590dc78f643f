"""The figures that several pages show. Each has one source, and in a page it is followed by `<!--its name-->`.

A name such as `ner-en:universal:lower` is a model's card, the first word of a test set there, and a casing. The others
are in `docs/figures.json`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import ModelCard

from hf_truecase import InputError
from hf_truecase.runtime.checkpoints import BUNDLED
from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_json_object

_SHOWN = re.compile(r"[\d.,]+<!--([\w:-]+)-->")


@dataclass
class FigureArguments:
    clone: str = option(".", "The repository's folder.")


def read_figures(clone: Path) -> dict[str, str]:
    """Each as it is to be shown."""
    figures = read_json_object(clone / "docs" / "figures.json")
    for model in BUNDLED:
        for result in ModelCard.load(clone / "model_cards" / f"{model}.md").data.eval_results:
            test_set = re.split(r"\s|-(?=\D)", result.dataset_name)[0].lower()
            casing = result.metric_name.partition(", ")[2].replace(" ", "-")
            figures[f"{model}:{test_set}:{casing}"] = f"{100 * result.metric_value:.1f}"
    return figures


def outdated_pages(clone: Path) -> dict[Path, str]:
    """Those that show another figure than its source has, with their right text."""
    figures, outdated = read_figures(clone), {}
    for page in (clone / "README.md", *sorted(clone.glob("docs/*.md"))):
        text = page.read_text(encoding="utf-8")
        for name in _SHOWN.findall(text):
            if name not in figures:
                raise InputError(f"{page}: no figure is named {name}")
        current = _SHOWN.sub(lambda shown: f"{figures[shown[1]]}<!--{shown[1]}-->", text)
        if current != text:
            outdated[page] = current
    return outdated


def write_figures(arguments: FigureArguments) -> None:
    """Write each shared figure from its source into the README and the manual."""
    for page, text in outdated_pages(Path(arguments.clone)).items():
        page.write_text(text, encoding="utf-8")
        print(f"Updated {page}")
