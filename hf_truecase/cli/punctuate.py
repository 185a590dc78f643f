"""Add commas, full stops and question marks to raw speech, and restore its case."""

from argparse import ArgumentParser, Namespace
from pathlib import PurePath

from ..documents.conversion import Conversion, LiveRewriting, Rewriting
from ..errors import InputError
from ..runtime.checkpoints import DEFAULT_PUNCTUATOR, DEFAULT_TRUECASER
from ..tasks.punctuator import Punctuator
from .files import MODEL_HELP, add_file_options, convert_files


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, DEFAULT_PUNCTUATOR)
    add = parser.add_argument
    add("--truecaser", default=DEFAULT_TRUECASER, metavar="MODEL", help=f"{MODEL_HELP} (default: %(default)s)")
    add("--no-case", dest="case", action="store_false", help="leave case alone")
    add("--words", metavar="FILE", help="terms to spell just so, one on each line")
    add("--live", action="store_true", help="read one running text, and give each word once 12 more have arrived")
    add("--resegment", action="store_true", help="cut new SRT or WebVTT cues, which end where sentences do")
    add("--line-length", type=int, default=42, metavar="N", help="the longest line of a new cue (default: 42)")


def run(options: Namespace) -> int:
    if options.live and (options.field or options.resegment or options.read_as not in (None, "text")):
        raise InputError("--live reads plain text; leave out --field, --as and --resegment")
    if options.line_length < 1:
        raise InputError("--line-length must be at least 1")

    def load() -> Conversion:
        names = "model", "truecaser", "case", "words", "backend", "device"
        punctuator = Punctuator.from_pretrained(**{name: getattr(options, name) for name in names})
        if options.live:
            stream = punctuator.stream()
            return LiveRewriting(stream.feed, stream.finish)
        if options.resegment:
            from ..documents.subtitles.resegmenting import (  # Here, to keep start-up quick.
                STANDARD_OUTPUT,
                Resegmenting,
            )

            suffix = STANDARD_OUTPUT if options.output in (None, "-") else PurePath(options.output).suffix.lower()
            return Resegmenting(punctuator.edits, options.line_length, suffix)
        return Rewriting(punctuator.edits)

    return convert_files(options, load)
