"""Restore case, and change nothing else."""

from argparse import ArgumentParser, Namespace

from ..documents.conversion import Rewriting
from ..runtime.checkpoints import DEFAULT_TRUECASER
from ..tasks.truecaser import Truecaser
from .files import add_file_options, convert_files


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, DEFAULT_TRUECASER)
    parser.add_argument("--keep-case", action="store_true", help="leave words that hold a capital as they are")
    parser.add_argument("--words", metavar="FILE", help="terms to spell just so, one on each line")


def run(options: Namespace) -> int:
    settings = {name: getattr(options, name) for name in ("model", "keep_case", "words", "backend", "device")}
    return convert_files(options, lambda: Rewriting(Truecaser.from_pretrained(**settings).edits))
