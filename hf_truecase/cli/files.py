"""What the commands that read users' files share: their options, and the run over each file."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import IO, TYPE_CHECKING

from ..documents.base import ReadOptions
from ..documents.conversion import Conversion, convert_stream
from ..documents.jobs import STANDARD_INPUT, Job, plan_jobs
from ..errors import InputError
from ..storage.reading import Source, check_encoding
from ..storage.writing import atomic_write

if TYPE_CHECKING:
    from tqdm import tqdm

_PROGRESS_DELAY_SECONDS = 2
MODEL_HELP = "a bundled name, a folder or a Hub id"


def add_backend_options(parser: ArgumentParser) -> None:
    parser.add_argument("--backend", choices=["onnx", "torch"], help="(default: onnx on a CPU, if there is an export)")
    parser.add_argument("--device", default="cpu", help="a torch device, such as cuda (default: cpu)")


def add_file_options(parser: ArgumentParser, model: str) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="files or folders (default: standard input)")
    add("--model", default=model, help=f"{MODEL_HELP} (default: {model})")
    lines = "each line or row is a text (default), or a text runs on up to an empty one"
    add("--lines", choices=["separate", "joined"], default="separate", help=lines)
    add("--field", metavar="NAME", help="the field of a CSV, TSV or JSONL file that holds the text")
    add("--encoding", help="the input's encoding (default: UTF-8, UTF-16 or Windows-1252, detected)")
    add("-o", "--output", metavar="PATH", help="a file, or a folder for several (default: standard output)")
    add_backend_options(parser)


def complain(error: Exception, name: object = None) -> None:
    cause = f"{name or error.filename}: {error.strerror}" if isinstance(error, OSError) and error.strerror else error
    print(f"hf-truecase: {' '.join(str(cause).splitlines())}", file=sys.stderr)


@contextmanager
def _progress_bar(jobs: Sequence[Job]) -> "Iterator[tqdm | None]":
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
def _framed(output: IO[bytes], conversion: Conversion) -> Iterator[None]:
    opening, closing = conversion.frame()
    output.write(opening)
    yield
    output.write(closing)
    output.flush()


def _run_job(job: Job, options: Namespace, conversion: Conversion, progress: "tqdm | None") -> None:
    done = 0 if progress is None else progress.n
    with (
        atomic_write(job.target) if job.target else nullcontext(sys.stdout.buffer) as output,
        nullcontext(sys.stdin.buffer) if job.source == STANDARD_INPUT else open(job.source, "rb") as stream,
        _framed(output, conversion) if job.target else nullcontext(),
    ):
        source = Source(stream, "standard input" if job.source == STANDARD_INPUT else job.source, options.encoding)

        def advance() -> None:
            if progress is not None:
                progress.update(done + source.bytes_read - progress.n)

        blocks = conversion.read(source, ReadOptions(options.field, options.lines == "joined"))
        convert_stream(source, blocks, output, conversion, advance)


def convert_files(options: Namespace, load: Callable[[], Conversion], added_suffix: str = "") -> int:
    """The model is loaded once the other options have been checked. Gives the exit status."""
    jobs = plan_jobs(options.files, options.output, added_suffix)
    if options.encoding:
        check_encoding(options.encoding)
    if len(jobs) == 1 and jobs[0].source != STANDARD_INPUT:
        os.stat(jobs[0].source)
    conversion, status = load(), 0
    # All that goes to standard output is one page.
    with _progress_bar(jobs) as progress, nullcontext() if jobs[0].target else _framed(sys.stdout.buffer, conversion):
        for job in jobs:
            try:
                _run_job(job, options, conversion, progress)
            except BrokenPipeError:
                raise
            except (InputError, OSError) as error:
                is_input = getattr(error, "filename", None) == job.source
                if progress is not None:
                    progress.clear()
                complain(error, job.source if is_input else job.target or "standard output")
                status = 1
    return status
