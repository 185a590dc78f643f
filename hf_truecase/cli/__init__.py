"""The `hf-truecase` command. Each module here adds one of its commands."""

import argparse
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from ..errors import InputError, missing_module
from ..version import __version__
from . import adapt, demo, evaluate, export, publish, punctuate, redact, tag, train, truecase
from .files import complain


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see --help\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="hf-truecase", description="Restore punctuation and case, and tag text in any casing.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for module in (punctuate, truecase, tag, redact, evaluate, adapt, train, export, publish, demo):
        command = commands.add_parser(module.__name__.split(".")[-1], help=module.__doc__, description=module.__doc__)
        module.add_options(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(argv)
    try:
        status = options.run(options)
        sys.stdout.flush()
        return status
    except (InputError, OSError, ImportError) as error:
        try:
            sys.stdout.flush()
        except OSError:  # Python flushes standard output on its way out, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0
        complain(missing_module(error.name) if isinstance(error, ImportError) and "No module" in str(error) else error)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def run() -> NoReturn:
    """The installed command, which may set what belongs to the whole process."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A score table may name a genre that the locale cannot spell.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: complain(Warning(message))
    # As exceptions, these let a half-written file be removed. Under `nohup`, SIGHUP stays ignored.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    sys.exit(main())
