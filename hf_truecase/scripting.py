"""What the scripts share: options from flags or a JSON recipe, logging, and errors without a traceback."""

import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Any

from .errors import InputError, missing_module
from .storage.reading import read_json_object


def option(default: Any, help: str, **metadata: Any) -> Any:
    """A dataclass field that becomes a flag."""
    metadata["help"] = help.replace("%", "%%")
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def parse_arguments(classes: Sequence[Any], argv: Sequence[str], description: str | None = None) -> tuple[Any, ...]:
    """Fill dataclasses from flags. A JSON recipe may come first, and flags then override it."""
    from transformers import HfArgumentParser  # Here, so that workers who only unpickle options do not wait for it.

    parser = HfArgumentParser(list(classes), description=description)
    if argv and argv[0].endswith(".json"):
        path, *argv = argv
        recipe = read_json_object(path)
        if unknown := recipe.keys() - {action.dest for action in parser._actions}:
            raise InputError(f"{path}: unknown options: {', '.join(sorted(unknown))}")
        for action in parser._actions:
            if action.dest in recipe:
                value = recipe[action.dest]
                if action.nargs == "+" and not isinstance(value, list | None):
                    value = [value]
                for item in value if isinstance(value, list) else [value]:
                    if action.choices and item is not None and item not in action.choices:
                        raise InputError(f"{path}: {action.dest} must be one of {', '.join(map(str, action.choices))}")
                action.default, action.required = value, False
    try:
        *filled, unknown_flags = parser.parse_args_into_dataclasses(list(argv), True, look_for_args_file=False)
    except ValueError as error:
        raise InputError(str(error)) from None
    if unknown_flags:
        raise InputError(f"unknown options: {' '.join(unknown_flags)}")
    return tuple(filled)


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)


def run_script(job: Callable[..., object], *classes: Any, description: str | None = None) -> None:
    start_logging()
    try:
        job(*parse_arguments(classes, sys.argv[1:], description))
    except (InputError, ModuleNotFoundError) as error:
        sys.exit(f"error: {error if isinstance(error, InputError) else missing_module(error.name)}")
    except OSError as error:
        if not error.strerror:
            raise
        sys.exit(f"error: {error.filename or 'cannot write'}: {error.strerror}")
