"""Train a model on your own files. `train KIND --help` lists the options."""

from argparse import REMAINDER, ArgumentParser, Namespace

from ..errors import require_transformers
from ..runtime.identity import Kind
from ..scripting import start_logging


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=[kind.value for kind in Kind])
    parser.add_argument("options", nargs=REMAINDER, metavar="...", help="flags, which may follow a RECIPE.json")


def run(options: Namespace) -> int:
    require_transformers("train")
    from ..training.launching import train_with_flags

    start_logging()
    train_with_flags(options.kind, options.options)
    return 0
