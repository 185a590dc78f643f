"""Which input goes to which output. No plan may lose a file that the user has."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from ..errors import InputError
from ..storage.writing import is_open_descriptor
from .registry import is_readable_name

STANDARD_INPUT = "-"


class Job(NamedTuple):
    """`is_found` says that the source was found in a folder, and not named by the user."""

    source: str
    target: Path | None
    is_found: bool = False


class Plan(NamedTuple):
    """`passed_over` has a line on each thing in a folder that is not read, and `faults` on each that could not be."""

    jobs: list[Job]
    passed_over: list[str]
    faults: list[str]


def files_in(folder: Path, output: Path, plan: Plan) -> Iterator[Path]:
    """Visible files at any depth, but not those of an output folder inside it."""
    for parent, folders, names in os.walk(
        folder, onerror=lambda error: plan.faults.append(f"{error.filename}: {error.strerror}")
    ):
        paths = [Path(parent, name) for name in sorted(folders) if name[0] != "."]
        plan.passed_over.extend(f"{path}: a link to a folder" for path in paths if path.is_symlink())
        folders[:] = [path.name for path in paths if path.resolve() != output.resolve()]
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def _identity(file: str | Path | IO[str] | None) -> tuple[int, int] | None:
    """The same for all the names of one regular file, and None for anything else."""
    if file is None:
        return None
    with suppress(OSError, ValueError):
        status = os.stat(file if isinstance(file, str | Path) else file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def check_output(target: str | Path | None, inputs: Sequence[str | None], cause: str) -> None:
    """Refuse an output, by default standard output, that is one of `inputs`."""
    identity = _identity(target or sys.stdout)
    if identity:
        for name in inputs:
            if _identity(sys.stdin if name == STANDARD_INPUT else name) == identity:
                raise InputError(f"{target or name}: {cause}")


def _check_outputs(jobs: Sequence[Job], is_same_format: bool, other_inputs: Sequence[str | None]) -> None:
    sources = {_identity(job.source): job.source for job in jobs}
    if jobs and (jobs[0].target is None or is_open_descriptor(jobs[0].target)):
        cause = "standard output goes into this input; to change it in place, give -o"
        check_output(jobs[0].target, [job.source for job in jobs], cause)
    for source, target, _ in jobs:
        check_output(target, other_inputs, "the output would replace the word list")
        if target and not is_same_format:
            check_output(target, [source], "the output is of another format, and would replace its input")
        identity = _identity(target)
        if identity in sources and identity not in (None, _identity(source)):
            raise InputError(f"the output for {source} would replace another input, {target}")


def _folder_jobs(inputs: Sequence[str], target: Path, added_suffix: str, plan: Plan) -> None:
    sources: dict[Path, Path] = {}
    for path in map(Path, inputs):
        is_folder = path.is_dir()
        for file in files_in(path, target, plan) if is_folder else [path]:
            destination = target / f"{file.relative_to(path if is_folder else path.parent)}{added_suffix}"
            if is_folder and not (is_readable_name(file.name) and (file.is_file() or not file.exists())):
                plan.passed_over.append(f"{file}: not a kind of file that is read")
            elif destination not in sources:
                sources[destination] = file
                plan.jobs.append(Job(str(file), destination, is_folder))
            elif sources[destination].resolve() != file.resolve():
                raise InputError(f"{sources[destination]} and {file} would both be written to {destination}")
    if not any(plan):
        raise InputError(f"{inputs[0]}: holds no files")


def plan_jobs(
    inputs: Sequence[str], output: str | None, added_suffix: str = "", other_inputs: Sequence[str | None] = ()
) -> Plan:
    """Several files or a folder make `output` a folder, in which each keeps its name and gains `added_suffix`."""
    inputs, plan = list(inputs) or [STANDARD_INPUT], Plan([], [], [])
    folders = [name for name in inputs if os.path.isdir(name)]
    if output is None or output == "-":
        if folders:
            raise InputError(f"{folders[0]}: a folder needs -o DIR")
        plan.jobs.extend(Job(name, None) for name in inputs)
    elif len(inputs) == 1 and not folders and not os.path.isdir(output) and not output.endswith(("/", os.sep)):
        plan.jobs.append(Job(inputs[0], Path(output)))
    elif os.path.exists(output) and not os.path.isdir(output):
        raise InputError(f"{output}: not a folder, which several inputs need")
    elif STANDARD_INPUT in inputs:
        raise InputError("standard input has no name to keep in a folder; give -o a file name")
    else:
        _folder_jobs(inputs, Path(output), added_suffix, plan)
    _check_outputs(plan.jobs, not added_suffix, other_inputs)
    return plan


def check_key_file(key: str, jobs: Sequence[Job], other_inputs: Sequence[str | None]) -> None:
    """Refuse a key that would replace an input or an output, or that would be mixed into standard output."""
    check_output(key, [*(job.source for job in jobs), *other_inputs], "the key would replace an input")
    is_output = any(job.target and os.path.realpath(job.target) == os.path.realpath(key) for job in jobs)
    if (
        is_output
        or key == "-"
        or is_open_descriptor(key)
        or (_identity(key) and _identity(key) == _identity(sys.stdout))
    ):
        raise InputError(f"{key}: the key holds all that was redacted, so it needs a file of its own")
