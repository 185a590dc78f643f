"""A task's options as a command's flags."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Container
from dataclasses import fields
from pathlib import Path
from typing import TypeVar

from ..tasks.options import FILE, Options

TaskOptions = TypeVar("TaskOptions", bound=Options)


def add_task_flags(parser: ArgumentParser, task: type[Options], only: Container[str] | None = None) -> None:
    """`keep_case` becomes `--keep-case`. An option that is on by default, such as `case`, becomes `--no-case`."""
    for option in fields(task):
        if only is not None and option.name not in only:
            continue
        flag, help = option.name.replace("_", "-"), option.metadata["help"]
        if option.metadata.get("is_switch"):  # It has a third value, for when neither flag is given.
            parser.add_argument(f"--{flag}", action=BooleanOptionalAction, help=help)
        elif option.default is True:
            parser.add_argument(f"--no-{flag}", dest=option.name, action="store_false", help=f"do not {help}")
        elif option.default is False:
            parser.add_argument(f"--{flag}", action="store_true", help=help)
        else:
            if option.default is not None:
                help += f" (default: {option.default})"
            metavar, choices = option.metadata.get("metavar"), option.metadata.get("choices")
            kind = Path if metavar == FILE else str
            parser.add_argument(
                f"--{flag}", type=kind, default=option.default, metavar=metavar, choices=choices, help=help
            )


def task_options(flags: Namespace, task: type[TaskOptions]) -> TaskOptions:
    """The options that those flags gave."""
    return task(**{option.name: getattr(flags, option.name) for option in fields(task)})
