"""Restore case, and change nothing else."""

from argparse import ArgumentParser, Namespace

from ..documents.conversion import Rewriting
from ..tasks.options import TruecaseOptions
from ..tasks.truecaser import Truecaser
from .files import add_file_options, convert_files
from .flags import task_options


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, TruecaseOptions)
    parser.epilog = "--field NAME:STYLE gives a field a style of its own."


def run(options: Namespace) -> int:
    def load() -> Rewriting:
        truecaser = Truecaser.from_options(task_options(options, TruecaseOptions))
        return Rewriting(truecaser.edits, recases=True)

    return convert_files(options, load)
