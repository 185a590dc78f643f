"""Restore case, and change nothing else."""

from argparse import ArgumentParser, Namespace

from ..documents.conversion import Rewriting
from ..runtime.checkpoints import DEFAULT_TRUECASER
from ..tasks.truecaser import Truecaser
from ..text.casings import PROSE, STYLES
from .files import add_file_options, convert_files


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, DEFAULT_TRUECASER)
    parser.add_argument("--keep-case", action="store_true", help="leave words that hold a capital as they are")
    parser.add_argument("--words", metavar="FILE", help="terms to spell just so, one on each line")
    parser.add_argument(
        "--hints", metavar="FILE", help="spellings to prefer where the context agrees, one on each line"
    )
    parser.add_argument(
        "--style", choices=STYLES, default=PROSE, help="(default: prose); --field NAME:STYLE gives a field its own"
    )
    parser.add_argument("--only-caps", action="store_true", help="recase just the lines that are wholly in capitals")


def run(options: Namespace) -> int:
    def load() -> Rewriting:
        names = "model", "keep_case", "words", "hints", "style", "backend", "device"
        truecaser = Truecaser.from_pretrained(**{name: getattr(options, name) for name in names})
        truecaser.only_caps = options.only_caps
        return Rewriting(truecaser.edits)

    return convert_files(options, load)
