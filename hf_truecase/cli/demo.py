"""Open a page on this machine, to try the tasks on a text or a file."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, metavar="N", help="its port (default: the first free one from 7860)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(options: Namespace) -> int:
    from ..integrations.demo_server import serve  # Here, as it needs an extra.

    serve(options.port, opens_browser=not options.no_browser)
    return 0
