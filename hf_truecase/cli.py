"""The `hf-truecase` command."""

import argparse
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib.util import find_spec
from typing import IO, Any, NoReturn

from .api import get_tagger, get_truecaser
from .bundled import DEFAULT_TAGGER, DEFAULT_TRUECASER
from .cli_parser import build_parser
from .errors import InputError
from .formats.atomic import atomic_write
from .formats.documents import read_passages
from .formats.source import Source, check_encoding
from .formats.word_list import load_terms
from .inference.files import STANDARD_INPUT, Job, Tagging, Truecasing, convert_stream, open_input, plan_jobs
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


@contextmanager
def _framed(output: IO[bytes], frame: tuple[bytes, bytes]) -> Iterator[None]:
    output.write(frame[0])
    yield
    output.write(frame[1])
    output.flush()


def _run_job(job: Job, options: argparse.Namespace, start: Truecasing | Tagging, progress: Any) -> None:
    done = 0 if progress is None else progress.n
    with (
        atomic_write(job.target) if job.target else nullcontext(sys.stdout.buffer) as output,
        open_input(job.source) as stream,
        _framed(output, start.frame) if job.target else nullcontext(),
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
    # All that goes to standard output is one page.
    with _progress_bar(jobs) as progress, nullcontext() if jobs[0].target else _framed(sys.stdout.buffer, start.frame):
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
    from .evaluation.models import Evaluation
    from .evaluation.taggers import TypeRules
    from .formats.report_page import report_page
    from .formats.score_table import score_table
    from .formats.sentences import Selection

    if options.task == "pos" and not options.model:
        raise InputError("no POS model is bundled; name one with --model")
    if options.report and os.path.realpath(options.report) in map(os.path.realpath, options.files):
        raise InputError(f"{options.report}: the report would replace a file that it scores")
    wants_truecaser = options.task == "truecase" or options.unpunctuated
    models = list(dict.fromkeys(options.model or [DEFAULT_TRUECASER if wants_truecaser else DEFAULT_TAGGER]))
    evaluation = Evaluation(
        options.task,
        options.casing or EVALUATED_CASINGS,
        Selection(None, options.text_column, options.tag_column, options.labels),
        TypeRules(dict(options.rename), options.types),
        options.robust,
        options.unpunctuated,
        options.backend,
        options.device,
    )
    reports = evaluation.compare(models, options.files)
    if options.json:
        scores = [{name: value for name, value in report.items() if name != "examples"} for report in reports]
        print(json.dumps(scores if len(scores) > 1 else scores[0], indent=2))
    else:
        print("\n\n".join(f"{report['model']}\n" * (len(reports) > 1) + score_table(report) for report in reports))
    if options.report:
        with atomic_write(options.report) as page:
            page.write(report_page(reports, options.files))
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
