"""Upload a checkpoint to the Hub, with its code, export and card."""

from argparse import ArgumentParser, Namespace

from ..errors import require_transformers
from ..scripting import start_logging


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder or a bundled name")
    parser.add_argument("repo_id", metavar="REPO_ID", help="USER/NAME")
    parser.add_argument("--private", action="store_true", help="make the repository private; refuse a public one")
    parser.add_argument("--revision", metavar="R", help="a branch, which is made if need be (default: main)")


def run(options: Namespace) -> int:
    require_transformers("publish")
    from ..training.publishing import publish

    start_logging()
    publish(options.model, options.repo_id, options.private or None, options.revision)
    return 0
