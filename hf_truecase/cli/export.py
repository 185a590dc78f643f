"""Copy a checkpoint and add ONNX graphs, checked against torch, that make it faster on a CPU."""

import sys
from argparse import ArgumentParser, Namespace

from ..errors import require_transformers
from ..tasks.options import MODEL_HELP


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("folder", metavar="DIR", help="a new folder, an earlier export, or the model's own folder")
    parser.add_argument("--fp32", action="store_true", help="keep a tagger in fp32, not int8")
    parser.add_argument("--sample", metavar="FILE", help="lines of your own text to check with (default: English)")


def run(options: Namespace) -> int:
    require_transformers("export")
    from ..runtime.exporting import export

    print(export(options.model, options.folder, not options.fp32, options.sample), file=sys.stderr)
    return 0
