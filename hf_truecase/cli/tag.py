"""Find entities, or parts of speech."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ..documents.conversion import Conversion
from ..runtime.checkpoints import DEFAULT_TAGGER
from ..tasks.tagger import Tagger
from .files import add_file_options, convert_files


def _score(text: str) -> float:
    if not 0 <= (score := float(text)) <= 1:
        raise ArgumentTypeError("must be between 0 and 1")
    return score


def add_terms_option(parser: ArgumentParser) -> None:
    parser.add_argument("--terms", metavar="FILE", help="known names with their types, such as zyrtec,PRODUCT")


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, DEFAULT_TAGGER)
    parser.add_argument("--format", choices=["jsonl", "conll", "html"], default="jsonl", help="(default: jsonl)")
    parser.add_argument("--min-score", type=_score, default=0.0, metavar="P", help="leave out entities that score less")
    parser.add_argument(
        "--contacts", action="store_true", help="also give EMAIL, PHONE, CARD and ID, as redact finds them"
    )
    add_terms_option(parser)


def run(options: Namespace) -> int:
    from ..documents.entity_output import OUTPUTS  # Here, to keep it out of every command's start-up.

    def load() -> Conversion:
        names = "model", "terms", "contacts", "backend", "device"
        tagger = Tagger.from_pretrained(**{name: getattr(options, name) for name in names})
        return OUTPUTS[options.format](tagger.answers, options.min_score, tagger.marks_spans)

    return convert_files(options, load, f".{options.format}")
