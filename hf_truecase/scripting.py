"""What the scripts share: options from flags or a JSON recipe, logging, and errors without a traceback."""

import logging
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, field
from typing import Any

from .errors import InputError, missing_module
from .storage.reading import read_json_object


def option(default: Any, help: str, **metadata: Any) -> Any:
    """A dataclass field that becomes a flag."""
    metadata["help"] = help.replace("%", "%%")
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def _set_defaults(parser: Any, settings: Mapping[str, Any], origin: str) -> None:
    if unknown := settings.keys() - {action.dest for action in parser._actions}:
        raise InputError(f"{origin}unknown options: {', '.join(sorted(unknown))}")
    for action in parser._actions:
        if action.dest in settings:
            value = settings[action.dest]
            if action.nargs == "+" and not isinstance(value, list | None):
                value = [value]
            for item in value if isinstance(value, list) else [value]:
                if action.choices and item is not None and item not in action.choices:
                    raise InputError(f"{origin}{action.dest} must be one of {', '.join(map(str, action.choices))}")
            action.default, action.required = value, False


def _parser(classes: Sequence[Any], description: str | None = None) -> Any:
    from transformers import HfArgumentParser  # Here, so that workers who only unpickle options do not wait for it.

    return HfArgumentParser(list(classes), description=description)


def _fill(parser: Any, argv: Sequence[str]) -> tuple[Any, ...]:
    try:
        *filled, unknown_flags = parser.parse_args_into_dataclasses(list(argv), True, look_for_args_file=False)
    except ValueError as error:
        raise InputError(str(error)) from None
    if unknown_flags:
        raise InputError(f"unknown options: {' '.join(unknown_flags)}")
    return tuple(filled)


def parse_arguments(
    classes: Sequence[Any],
    argv: Sequence[str],
    description: str | None = None,
    choose_defaults: Callable[[dict[str, Any]], Mapping[str, Any]] | None = None,
) -> tuple[Any, ...]:
    """Fill dataclasses from flags. A JSON recipe may come first, and flags then override it.

    `choose_defaults` takes the options that were given either way, and gives values for the others.
    """
    parser, recipe = _parser(classes, description), {}
    if argv and argv[0].lower().endswith(".json"):
        path, *argv = argv
        _set_defaults(parser, recipe := read_json_object(path), f"{path}: ")
    if choose_defaults:
        flags, _ = parser.parse_known_args(argv, Namespace(**{action.dest: MISSING for action in parser._actions}))
        given = recipe | {name: value for name, value in vars(flags).items() if value is not MISSING}
        _set_defaults(parser, {**choose_defaults(given), **recipe}, "")
    return _fill(parser, argv)


def parse_keywords(classes: Sequence[Any], options: Mapping[str, Any]) -> tuple[Any, ...]:
    _set_defaults(parser := _parser(classes), options, "")
    if missing := [action.dest for action in parser._actions if action.required]:
        raise InputError(f"give {' and '.join(missing)}")
    return _fill(parser, [])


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
