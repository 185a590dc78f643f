"""Find entities, or parts of speech."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ..documents.conversion import Conversion
from ..tasks.options import TagOptions
from ..tasks.tagger import Tagger
from .files import add_file_options, convert_files
from .flags import task_options


def _score(text: str) -> float:
    score = float(text)
    if not 0 <= score <= 1:
        raise ArgumentTypeError("must be between 0 and 1")
    return score


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, TagOptions)
    parser.add_argument(
        "--format", choices=["jsonl", "conll", "html"], default="jsonl", help="the output (default: jsonl)"
    )
    parser.add_argument("--min-score", type=_score, default=0.0, metavar="P", help="leave out entities that score less")


def run(options: Namespace) -> int:
    from ..documents.entity_output import OUTPUTS  # Here, to keep it out of every command's start-up.

    def load() -> Conversion:
        tagger = Tagger.from_options(task_options(options, TagOptions))
        return OUTPUTS[options.format](tagger.answers, options.min_score, tagger.marks_spans)

    return convert_files(options, load, f".{options.format}")
