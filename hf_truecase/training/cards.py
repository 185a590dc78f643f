"""A model's card: what its maker says of it, with scores that are measured here."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..corpora.sentences import Sentence
from ..errors import InputError
from ..evaluation.models import Evaluation
from ..evaluation.reports import HEADLINES, casing_name
from ..evaluation.scoring import Scores
from ..models.modeling_bert_with_truecaser import BertWithTruecaserForTokenClassification
from ..models.modeling_truecaser import TruecaserForCharClassification
from ..runtime.adapters import is_adapter
from ..runtime.checkpoints import BUNDLED, locate
from ..runtime.identity import identity_of, read_config
from ..storage.reading import read_json_object

_PACKAGE = Path(__file__).parent.parent
# A wheel has the folder inside the package, and a clone beside it.
CARDS_FOLDER = _PACKAGE / "model_cards" if (_PACKAGE / "model_cards").is_dir() else _PACKAGE.parent / "model_cards"
# Files of a teacher's labels start with this, so that a card credits them rightly.
SHARD_NAME = "model-labelled"
_NOT_STATED = "Not stated"
_PUNCTUATOR_USAGE = """\
from transformers import pipeline

text = {example}
print([(text[: found["end"]].split()[-1], found["entity"]) for found in pipeline("token-classification", name)(text)])
"""


@dataclass
class DataCredit:
    """A row of a card's table of training data."""

    name: str
    credit: str = _NOT_STATED
    licence: str = _NOT_STATED
    labels: str = _NOT_STATED


@dataclass
class CardFacts:
    """`tests` gives names to files. They are scored in place of a run's own held-out data.

    `example` is the raw text that a punctuator's card runs it on.
    """

    summary: str = ""
    language: str | None = None
    license: str | None = None
    base_model: str | None = None
    training: str = ""
    data: list[DataCredit] = field(default_factory=list)
    limits: str = ""
    example: str = "where did you park i left it in boston"
    tests: dict[str, str] = field(default_factory=dict)


def read_card_facts(path: str | None) -> CardFacts:
    """From a JSON file, or with None the defaults."""
    stored = read_json_object(path) if path else {}
    usual = vars(CardFacts())
    for name, value in stored.items():
        if name not in usual:
            raise InputError(f"{path}: unknown field {name}; there are: {', '.join(usual)}")
        kind = type(usual[name]) if usual[name] is not None else str
        if not isinstance(value, kind):
            raise InputError(f"{path}: {name} must be a {kind.__name__}")
    try:
        stored["data"] = [DataCredit(**entry) for entry in stored.get("data", ())]
    except TypeError:
        raise InputError(f"{path}: each entry of data has a name, and may have credit, licence and labels") from None
    facts = CardFacts(**stored)
    for file in facts.tests.values():
        if not Path(str(file)).is_file():
            raise InputError(f"{path}: its test file {file} does not exist")
    return facts


def _as_text(value: object) -> str:
    """What Markdown shows just as it is, in a table too."""
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(str(value).split()))


def _results(reports: Mapping[str, Scores]) -> list[EvalResult]:
    return [
        EvalResult(
            task_type="token-classification",
            dataset_type=re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "held-out",
            dataset_name=name,
            metric_type=report["metric"],
            metric_name=f"{HEADLINES[report['task']]}, {casing_name(casing)}",
            metric_value=round(scores[report["metric"]], 4),
        )
        for name, report in reports.items()
        for casing, scores in report["casings"].items()
    ]


def write_card(
    model: str,
    target: Path,
    facts: CardFacts,
    held_out: Mapping[str, Sequence[Sentence]] | None = None,
    evaluation: Evaluation | None = None,
) -> None:
    """Score `model` on the facts' tests, or else on `held_out`, and write its card to `target`."""
    evaluation = evaluation or Evaluation()
    task, title = evaluation.task_of(model), Path(model).resolve().name
    sets = {name: evaluation.read([file], task) for name, file in facts.tests.items()} or held_out or {}
    reports = {name: evaluation.score(model, task, sentences) for name, sentences in sets.items()}
    metadata = ModelCardData(
        language=facts.language or list(identity_of(read_config(model), model).languages) or None,
        license=facts.license,
        base_model=facts.base_model,
        library_name="transformers",
        pipeline_tag="token-classification",
        tags=["hf-truecase", "truecasing" if task == "truecase" else task],
        model_name=title,
        eval_results=_results(reports) or None,
    )
    kind = TruecaserForCharClassification if task == "truecase" else BertWithTruecaserForTokenClassification
    usage = kind.usage
    if is_adapter(Path(locate(model))):  # It has no code of its own.
        usage = usage.replace(", trust_remote_code=True", "")
    if task == "punctuation":
        usage = _PUNCTUATOR_USAGE.format(example=json.dumps(facts.example, ensure_ascii=False))
    content: dict[str, Any] = {"title": title, "task": task, "facts": facts, "usage": usage}
    content |= {"is_adapter": is_adapter(Path(locate(model))), "is_bundled": model in BUNDLED}
    content |= {"casings": list(map(casing_name, evaluation.casings)), "reports": reports, "measure": HEADLINES[task]}
    ModelCard.from_template(metadata, str(CARDS_FOLDER / "template.md"), text=_as_text, **content).save(target)
