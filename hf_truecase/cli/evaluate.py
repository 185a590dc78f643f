"""Score a model on labelled files, in each casing."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ..documents.jobs import check_output
from ..errors import InputError
from ..storage.writing import atomic_write
from ..tasks.options import MODEL_HELP, Options
from ..text.casings import AS_WRITTEN, CASINGS, EVALUATED_CASINGS
from .flags import add_task_flags


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise ArgumentTypeError("expected OLD=NEW")
    return old, new


def _names(text: str) -> list[str]:
    return text.split(",")


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE")
    add("--model", action="append", help=f"{MODEL_HELP}; may be repeated (default: the bundled one)")
    add("--task", choices=["ner", "pos", "truecase", "punctuation"], help="what to score (default: the model's task)")
    add("--json", action="store_true", help="write JSON, with scores as fractions")
    add("--casing", choices=[AS_WRITTEN, *CASINGS], action="append", help="the input's casing; may be repeated")
    add("--report", metavar="PATH", help="also write a web page, with a chart and examples")
    add("--unpunctuated", action="store_true", help="truecase whole documents without punctuation")
    add("--truecaser", metavar="MODEL", help="the model that restores case after a punctuator, or for --robust")
    add("--robust", action="store_true", help="truecase badly cased text for a cased model, as tag does")
    add("--types", type=_names, default=[], metavar="A,B", help="score only these types (default: those in the files)")
    add("--rename", type=_renaming, action="append", default=[], metavar="OLD=NEW", help="count one type as another")
    add("--text-column", metavar="COLUMN", help="the tokens' field, or column number from 1 (default: detected)")
    add("--tag-column", metavar="COLUMN", help="the tags' field or column number, or upos or xpos")
    add("--labels", type=_names, default=[], metavar="A,B", help="names for tags that are stored as numbers")
    add_task_flags(parser, Options, only=("accurate", "language", "backend", "device"))


def run(options: Namespace) -> int:
    from ..corpora.sentences import Selection  # Here, to keep these out of the other commands' start-up.
    from ..evaluation.models import Evaluation
    from ..evaluation.reports import report_page, score_table
    from ..evaluation.taggers import TypeRules

    if options.task == "pos" and not options.model:
        raise InputError("no POS model is bundled; name one with --model")
    if options.report:
        check_output(options.report, options.files, "the report would replace a file that it scores")
    columns = Selection(None, options.text_column, options.tag_column, options.labels)
    names = "truecaser", "robust", "unpunctuated", "accurate", "language", "backend", "device"
    settings = {name: getattr(options, name) for name in names}
    rules, casings = TypeRules(dict(options.rename), options.types), options.casing or EVALUATED_CASINGS
    models = list(dict.fromkeys(options.model or [None]))
    reports = Evaluation(options.task, casings, columns, rules, **settings).compare(models, options.files)
    if options.json:
        scores = []
        for report in reports:
            scores.append({name: value for name, value in report.items() if name != "examples"})
        print(json.dumps(scores if len(scores) > 1 else scores[0], indent=2))
    elif len(reports) == 1:
        print(score_table(reports[0]))
    else:
        print("\n\n".join(f"{report['model']}\n{score_table(report)}" for report in reports))
    if options.report:
        with atomic_write(options.report) as page:
            page.write(report_page(reports, options.files))
    return 0
