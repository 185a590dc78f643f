"""The `hf-truecase` command."""

import argparse
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib.util import find_spec
from typing import Any, NoReturn

from .api import get_tagger, get_truecaser
from .bundled import DEFAULT_TAGGER, DEFAULT_TRUECASER
from .cli_parser import build_parser
from .errors import InputError
from .formats.atomic import atomic_write
from .formats.documents import read_passages
from .formats.source import Source, check_encoding
from .formats.word_list import load_terms
from .inference.files import STANDARD_INPUT, Converter, Job, Tagging, Truecasing, convert_stream, open_input, plan_jobs
from .text.casings import EVALUATED_CASINGS

_PROGRESS_DELAY_SECONDS = 2


def _complain(error: Exception, name: object = None) -> None:
    message = (
        f"{name or error.filename}: {error.strerror}" if isinstance(error, OSError) and error.strerror else str(error)
    )
    print(f"hf-truecase: {' '.join(message.splitlines())}", file=sys.stderr)


@contextmanager
def _progress_bar(jobs: Sequence[Job]) -> Iterator[Any]:
    """A bar on a terminal, or None. A bar among the results would garble both."""
    if not sys.stderr.isatty() or (jobs[0].target is None and sys.stdout.isatty()):
        yield None
        return
    from tqdm import tqdm

    sizes = [os.path.getsize(job.source) if os.path.isfile(job.source) else None for job in jobs]
    total = None if None in sizes else sum(filter(None, sizes))
    with tqdm(total=total, unit="B", unit_scale=True, delay=_PROGRESS_DELAY_SECONDS, leave=False) as bar:
        yield bar


def _run_job(job: Job, options: argparse.Namespace, start: Callable[[Source], Converter], progress: Any) -> None:
    done = 0 if progress is None else progress.n
    with (
        atomic_write(job.target) if job.target else nullcontext(sys.stdout.buffer) as output,
        open_input(job.source) as stream,
    ):
        source = Source(stream, "standard input" if job.source == STANDARD_INPUT else job.source, options.encoding)

        def advance() -> None:
            if progress is not None:
                progress.update(done + source.bytes_read - progress.n)

        passages = read_passages(source, options.field, options.lines == "joined")
        convert_stream(source, passages, output, start(source), advance)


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
                if progress is not None:
                    progress.clear()
                _complain(error, job.source if is_input else job.target or "standard output")
                failures += 1
    return min(failures, 1)


def _truecase(options: argparse.Namespace) -> int:
    return _run_jobs(
        options,
        Truecasing(
            cache(lambda: get_truecaser(options.model, options.backend, options.device)),
            options.keep_case,
            load_terms(options.words),
        ),
    )


def _tag(options: argparse.Namespace) -> int:
    tagging = Tagging(
        cache(lambda: get_tagger(options.model, options.backend, options.device)), options.format, options.min_score
    )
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
    loading, casings = (model, options.backend, options.device), options.casing or EVALUATED_CASINGS
    if task == "truecase" or (task is None and is_truecaser(model)):
        sentences = read_sentences(options.files, Selection(None, options.text_column))
        report = evaluate_truecaser(get_truecaser(*loading), sentences, casings)
    else:
        tagger = get_tagger(*loading)
        task = task or ("ner" if tagger.marks_spans else "pos")
        selection = Selection(task, options.text_column, options.tag_column, options.labels)
        rules = TypeRules(dict(options.rename), options.types)
        report = evaluate_tagger(tagger, read_sentences(options.files, selection), task, rules, options.robust, casings)
    print(json.dumps({"model": model} | report, indent=2) if options.json else score_table(report).rstrip())
    return 0


def _export(options: argparse.Namespace) -> int:
    if not find_spec("onnx"):
        raise InputError("export needs the onnx package, which the train extra installs")
    from .inference.exporting import export

    print(export(options.model, options.folder, not options.fp32, options.sample), file=sys.stderr)
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(argv)
    try:
        return {"truecase": _truecase, "tag": _tag, "evaluate": _evaluate, "export": _export}[options.command](options)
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
    if isinstance(sys.stdout, io.TextIOWrapper):  # A score table may name a genre that the locale cannot spell.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: _complain(Warning(message))
    # As an exception, it lets a half-written file be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
