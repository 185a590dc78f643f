"""Replace names and contact details with their types, such as [PER]."""

from argparse import ArgumentParser, Namespace

from ..documents.conversion import Rereading
from ..runtime.checkpoints import DEFAULT_TAGGER
from .files import add_file_options, convert_files
from .tag import add_terms_option, load_tagger


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, DEFAULT_TAGGER)
    parser.add_argument("--types", metavar="A,B", help="(default: all of the model's, and EMAIL, PHONE and CARD)")
    add_terms_option(parser)


def run(options: Namespace) -> int:
    from ..tasks.redactor import Redactor  # Here, to keep its libraries out of every command's start-up.

    return convert_files(options, lambda: Rereading(Redactor(load_tagger(options), options.types).document))
