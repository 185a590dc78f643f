"""Add commas, full stops and question marks to raw speech, and restore its case."""

from argparse import ArgumentParser, Namespace

from ..documents.conversion import Conversion, LiveRewriting, Rewriting
from ..documents.registry import OUTPUT_FORMATS
from ..errors import InputError
from ..tasks.options import PunctuateOptions
from ..tasks.punctuator import Punctuator
from .files import add_file_options, convert_files
from .flags import task_options


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, PunctuateOptions)
    add = parser.add_argument
    add("--live", action="store_true", help="read a live stream, and write each word once 12 more have arrived")
    add(
        "--to",
        choices=list(OUTPUT_FORMATS),
        help="make subtitles or a transcript of a timed file (default: as -o is named)",
    )
    add("--resegment", action="store_true", help="cut new SRT or WebVTT cues, which end where sentences do")
    add("--line-length", type=int, default=42, metavar="N", help="the longest line of a new cue (default: 42)")
    add("--max-words", type=int, metavar="N", help="cut new cues of at most this many words, as for vertical video")


def run(options: Namespace) -> int:
    if options.max_words is not None and options.max_words < 1:
        raise InputError("--max-words must be at least 1")
    if options.max_words and options.to == "text":
        raise InputError("--max-words cuts cues, which a transcript does not have; leave it out, or use --to srt")
    options.resegment |= bool(options.max_words)
    if options.live and (options.field or options.resegment or options.to or options.read_as not in (None, "text")):
        raise InputError("--live reads plain text; leave out --field, --as, --to, --resegment and --max-words")
    if options.line_length < 1:
        raise InputError("--line-length must be at least 1")

    def load() -> Conversion:
        chosen = task_options(options, PunctuateOptions)
        punctuator = Punctuator.from_options(chosen)
        if options.live:
            stream = punctuator.stream()
            return LiveRewriting(stream.feed, stream.flush, stream.finish)
        if options.to or options.resegment or options.output:
            from ..documents.timed_output import Converting, CueSize  # Here, to keep start-up quick.

            size = CueSize(options.line_length, options.max_words)
            return Converting(punctuator.edits, options.case, options.to, options.resegment, size, chosen.language)
        return Rewriting(punctuator.edits, recases=options.case)

    return convert_files(options, load, OUTPUT_FORMATS.get(options.to, ""))
