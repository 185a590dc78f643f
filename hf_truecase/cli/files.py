"""What the commands that read users' files share: their options, and the run over each file."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from typing import IO

from ..documents.base import NotProse, ReadOptions
from ..documents.conversion import Conversion, LiveRewriting
from ..documents.jobs import STANDARD_INPUT, Job, check_key_file, plan_jobs
from ..documents.registry import ALIASES, FORMATS
from ..errors import InputError
from ..storage.reading import Source, check_encoding
from ..storage.writing import atomic_write
from ..tasks.options import FILE, Options
from .flags import add_task_flags
from .progress import Progress, showing_progress


def _format_name(text: str) -> str:
    name = text.lower().lstrip(".")
    return ALIASES.get(name, name)


def add_file_options(parser: ArgumentParser, task: type[Options]) -> None:
    """The flags for files, and those of a task."""
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="files or folders (default: standard input)")
    lines = "treat each line or row as a text (default), or join them into paragraphs"
    formats = f"the input's format, one of {', '.join(FORMATS)} (default: detected)"
    add("--lines", choices=["separate", "joined"], default="separate", help=lines)
    add("--field", action="append", metavar="NAME", help="the column or JSON path with the text; may be repeated")
    add("--as", dest="read_as", type=_format_name, choices=list(FORMATS), metavar="FORMAT", help=formats)
    add("--encoding", help="the input's encoding (default: UTF-8, UTF-16 or Windows-1252, detected)")
    add("-o", "--output", metavar="PATH", help="a file, or a folder for several (default: standard output)")
    add_task_flags(parser, task)
    parser.set_defaults(word_lists=task.names_of(FILE))


def complain(error: Exception | str, name: object = None) -> None:
    """One line on standard error. `name` is the file, for an error that does not know it."""
    cause = str(error)
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename or name or 'cannot write'}: {error.strerror}"
    print(f"hf-truecase: {' '.join(cause.splitlines())}", file=sys.stderr)


@contextmanager
def _framed(output: IO[bytes], conversion: Conversion) -> Iterator[None]:
    opening, closing = conversion.frame()
    output.write(opening)
    yield
    output.write(closing)
    output.flush()


def _run_job(job: Job, options: Namespace, conversion: Conversion, progress: Progress) -> None:
    with ExitStack() as stack:
        output = progress.standard_output()
        if job.target:
            output = stack.enter_context(atomic_write(job.target))
        if job.source == STANDARD_INPUT:
            source = Source(sys.stdin.buffer, "standard input", options.encoding)
        else:
            source = Source(stack.enter_context(open(job.source, "rb")), job.source, options.encoding)
        if job.target:
            stack.enter_context(_framed(output, conversion))
        fields = tuple(dict.fromkeys(options.field or ()))
        suffix = job.target.suffix.lower() if job.target else ""
        reading = ReadOptions(fields, options.lines == "joined", options.read_as, output_suffix=suffix)
        reading = replace(reading, group_by=getattr(options, "group_by", None))
        conversion.run(source, reading, output, progress.count_bytes)


def convert_files(options: Namespace, load: Callable[[], Conversion], added_suffix: str = "") -> int:
    """The model is loaded once the other options have been checked. Gives the exit status."""
    word_lists = [getattr(options, name) for name in options.word_lists]
    jobs, passed_over, faults = plan_jobs(options.files, options.output, added_suffix, word_lists)
    if getattr(options, "key", None):
        check_key_file(options.key, jobs, word_lists)
    if options.encoding:
        check_encoding(options.encoding)
    if len(jobs) == 1 and jobs[0].source != STANDARD_INPUT:
        os.stat(jobs[0].source)
    for line in faults:
        complain(line)
    for line in passed_over:
        complain(f"passed over {line}")
    if not jobs:
        return 1
    conversion, status = load(), int(bool(faults))
    # All that goes to standard output is one page.
    page = nullcontext() if jobs[0].target else _framed(sys.stdout.buffer, conversion)
    with page, showing_progress(jobs, isinstance(conversion, LiveRewriting)) as progress:
        for job in jobs:
            try:
                _run_job(job, options, conversion, progress)
            except BrokenPipeError:
                raise
            except (InputError, OSError) as error:
                progress.clear()
                if job.is_found and isinstance(error, NotProse):
                    complain(f"passed over {error}")
                    continue
                if not job.target and isinstance(error, OSError) and not error.filename:
                    raise  # Standard output takes no more.
                complain(error, job.target)
                status = 1
            finally:
                progress.end_file(job)
    return status
