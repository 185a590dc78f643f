"""Which input goes to which output."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

STANDARD_INPUT = "-"


class Job(NamedTuple):
    source: str
    target: Path | None


def files_in(folder: Path, output: Path) -> Iterator[Path]:
    """Visible files at any depth, but not those of an output folder inside it."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name for name in folders if name[0] != "." and Path(parent, name).resolve() != output.resolve()
        )
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def plan_jobs(inputs: Sequence[str], output: str | None, added_suffix: str = "") -> list[Job]:
    """Several files or a folder make `output` a folder, in which each keeps its name and gains `added_suffix`."""
    inputs = list(inputs) or [STANDARD_INPUT]
    folders = [name for name in inputs if os.path.isdir(name)]
    if output is None or output == "-":
        if folders:
            raise InputError(f"{folders[0]}: a folder needs -o DIR")
        return [Job(name, None) for name in inputs]
    target = Path(output)
    if len(inputs) == 1 and not folders and not target.is_dir() and not output.endswith(("/", os.sep)):
        return [Job(inputs[0], target)]
    if target.exists() and not target.is_dir():
        raise InputError(f"{output}: not a folder, which several inputs need")
    if STANDARD_INPUT in inputs:
        raise InputError("standard input has no name to keep in a folder; give -o a file name")
    jobs: dict[Path, Path] = {}
    for path in map(Path, inputs):
        root, files = (path, list(files_in(path, target))) if path.is_dir() else (path.parent, [path])
        if not files:
            raise InputError(f"{path}: holds no files")
        for file in files:
            destination = target / f"{file.relative_to(root)}{added_suffix}"
            if jobs.setdefault(destination, file).resolve() != file.resolve():
                raise InputError(f"{jobs[destination]} and {file} would both be written to {destination}")
    sources = {file.resolve() for file in jobs.values()}
    for destination, file in jobs.items():
        if destination.resolve() in sources and destination.resolve() != file.resolve():
            raise InputError(f"the output for {file} would replace another input, {destination}")
    return [Job(str(file), destination) for destination, file in jobs.items()]
