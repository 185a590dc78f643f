"""Make a truecaser that also knows how your own text is cased, without training."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..runtime.checkpoints import DEFAULT_TRUECASER
from ..tasks.options import MODEL_HELP


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="files or folders of well-cased text")
    add("-o", "--output", required=True, metavar="DIR", help="a new folder, or one that adapt wrote")
    add("--model", default=DEFAULT_TRUECASER, help=f"{MODEL_HELP} (default: {DEFAULT_TRUECASER})")
    add("--field", action="append", metavar="NAME", help="a table's field of text; may be repeated")


def run(options: Namespace) -> int:
    from ..training.adapting import adapt_truecaser

    print(adapt_truecaser(options.files, options.output, options.model, options.field or ()), file=sys.stderr)
    return 0
