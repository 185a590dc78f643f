"""The `hf-truecase` command."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any, NoReturn

from . import __version__
from .api import get_tagger, get_truecaser
from .bundled import DEFAULT_TAGGER, DEFAULT_TRUECASER
from .errors import InputError
from .formats.atomic import atomic_write
from .formats.source import Source, check_encoding
from .formats.word_list import load_terms
from .inference.files import STANDARD_INPUT, Converter, Job, Tagging, Truecasing, convert_stream, open_input, plan_jobs

_MODEL_HELP = "a bundled name, a folder or a Hub id"
_PROGRESS_DELAY_SECONDS = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see --help\n")


def _score(text: str) -> float:
    if not 0 <= (score := float(text)) <= 1:
        raise argparse.ArgumentTypeError("must be between 0 and 1")
    return score


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise argparse.ArgumentTypeError("expected OLD=NEW")
    return old, new


def _add_file_command(commands: Any, name: str, summary: str, model: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or folders (default: standard input)")
    parser.add_argument("--model", default=model, help=f"{_MODEL_HELP} (default: {model})")
    parser.add_argument(
        "--lines",
        choices=["separate", "joined"],
        default="separate",
        help="each line or row is a text (default), or a text runs on up to an empty one",
    )
    parser.add_argument("--field", metavar="NAME", help="the field of a CSV, TSV or JSONL file that holds the text")
    parser.add_argument("--encoding", help="the input's encoding (default: UTF-8, UTF-16 or Windows-1252, detected)")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a file, or a folder for several (default: standard output)"
    )
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="hf-truecase", description="Restore case, and tag text in any casing.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    truecase = _add_file_command(commands, "truecase", "Restore case, and change nothing else.", DEFAULT_TRUECASER)
    truecase.add_argument("--keep-case", action="store_true", help="leave words that hold a capital as they are")
    truecase.add_argument("--words", metavar="FILE", help="terms to spell just so, one on each line")
    truecase.set_defaults(run=_truecase)

    tag = _add_file_command(commands, "tag", "Find entities, or parts of speech.", DEFAULT_TAGGER)
    tag.add_argument("--format", choices=["jsonl", "conll"], default="jsonl", help="(default: jsonl)")
    tag.add_argument("--min-score", type=_score, default=0.0, metavar="P", help="leave out entities that score less")
    tag.set_defaults(run=_tag)

    summary = "Score a truecaser or a tagger on labelled files, in each casing."
    evaluate = commands.add_parser("evaluate", help=summary, description=summary)
    evaluate.add_argument("files", nargs="+", metavar="FILE")
    evaluate.add_argument("--model", help=f"{_MODEL_HELP} (default: the bundled model for the task)")
    evaluate.add_argument("--task", choices=["ner", "pos", "truecase"], help="(default: the model's, or else ner)")
    evaluate.add_argument("--json", action="store_true", help="write JSON, with scores as fractions")
    evaluate.add_argument("--robust", action="store_true", help="truecase doubtful text for a cased model, as tag does")
    evaluate.add_argument(
        "--types",
        type=lambda text: text.split(","),
        default=[],
        metavar="A,B",
        help="score only these types (default: those in the files)",
    )
    evaluate.add_argument(
        "--rename", type=_renaming, action="append", default=[], metavar="OLD=NEW", help="count one type as another"
    )
    evaluate.add_argument(
        "--text-column", metavar="COLUMN", help="a field's name, or a number from 1 (default: detected)"
    )
    evaluate.add_argument("--tag-column", metavar="COLUMN", help="the same for the tags; also upos or xpos")
    evaluate.add_argument(
        "--labels",
        type=lambda text: text.split(","),
        default=[],
        metavar="A,B",
        help="names for tags that are stored as numbers",
    )
    evaluate.set_defaults(run=_evaluate)
    return parser


def _complain(error: Exception, name: object = None) -> None:
    message = (
        f"{name or error.filename}: {error.strerror}" if isinstance(error, OSError) and error.strerror else str(error)
    )
    print(f"hf-truecase: {' '.join(message.splitlines())}", file=sys.stderr)


def _progress_bar(jobs: Sequence[Job]) -> Any:
    from tqdm import tqdm

    sizes = [os.path.getsize(job.source) if os.path.isfile(job.source) else None for job in jobs]
    total = None if None in sizes else sum(filter(None, sizes))
    # A bar among the results would garble both.
    is_shown = sys.stderr.isatty() and not (jobs[0].target is None and sys.stdout.isatty())
    return tqdm(
        total=total, unit="B", unit_scale=True, delay=_PROGRESS_DELAY_SECONDS, leave=False, disable=not is_shown
    )


def _run_job(job: Job, options: argparse.Namespace, start: Callable[[Source], Converter], progress: Any) -> None:
    done = progress.n
    with (
        atomic_write(job.target) if job.target else nullcontext(sys.stdout.buffer) as output,
        open_input(job.source) as stream,
    ):
        source = Source(stream, "standard input" if job.source == STANDARD_INPUT else job.source, options.encoding)
        joined = options.lines == "joined"
        convert_stream(
            source,
            output,
            start(source),
            options.field,
            joined,
            lambda: progress.update(done + source.bytes_read - progress.n),
        )


def _run_jobs(options: argparse.Namespace, start: Truecasing | Tagging, added_suffix: str = "") -> int:
    jobs = plan_jobs(options.files, options.output, added_suffix)
    if options.encoding:
        check_encoding(options.encoding)
    if any(job.source == STANDARD_INPUT or os.path.exists(job.source) for job in jobs):
        start.load()  # A bad model is one fault, not one for each file.
    failures = 0
    with _progress_bar(jobs) as progress:
        for job in jobs:
            try:
                _run_job(job, options, start, progress)
            except BrokenPipeError:
                raise
            except (InputError, OSError) as error:
                is_input = getattr(error, "filename", None) == job.source
                progress.clear()
                _complain(error, job.source if is_input else job.target or "standard output")
                failures += 1
    return min(failures, 1)


def _truecase(options: argparse.Namespace) -> int:
    return _run_jobs(
        options, Truecasing(cache(lambda: get_truecaser(options.model)), options.keep_case, load_terms(options.words))
    )


def _tag(options: argparse.Namespace) -> int:
    tagging = Tagging(cache(lambda: get_tagger(options.model)), options.format, options.min_score)
    return _run_jobs(options, tagging, f".{options.format}")


def _evaluate(options: argparse.Namespace) -> int:
    from .formats.score_table import score_table
    from .formats.sentences import Selection
    from .inference.evaluation import TypeRules, evaluate_tagger, evaluate_truecaser, read_sentences
    from .inference.loading import is_truecaser

    task = options.task
    if task == "pos" and not options.model:
        raise InputError("no POS model is bundled; name one with --model")
    model = options.model or (DEFAULT_TRUECASER if task == "truecase" else DEFAULT_TAGGER)
    if task == "truecase" or (task is None and is_truecaser(model)):
        report = evaluate_truecaser(
            get_truecaser(model), read_sentences(options.files, Selection(None, options.text_column))
        )
    else:
        tagger = get_tagger(model)
        task = task or ("ner" if tagger.marks_spans else "pos")
        sentences = read_sentences(
            options.files, Selection(task, options.text_column, options.tag_column, options.labels)
        )
        report = evaluate_tagger(
            tagger, sentences, task, TypeRules(dict(options.rename), options.types), options.robust
        )
    print(json.dumps({"model": model} | report, indent=2) if options.json else score_table(report).rstrip())
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        return options.run(options)
    except BrokenPipeError:
        # Python flushes standard output on its way out, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        _complain(error)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def run() -> NoReturn:
    """The installed command, which may set what belongs to the whole process."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # As an exception, it lets a half-written file be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
