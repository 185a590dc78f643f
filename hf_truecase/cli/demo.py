"""Open a page on this machine, to try the tasks on a text or a file."""

from argparse import ArgumentParser, Namespace


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="(default: the first free one from 7860)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(options: Namespace) -> int:
    from ..integrations.demo_page import serve  # Here, as it needs an extra.

    serve(options.port, opens_browser=not options.no_browser)
    return 0
