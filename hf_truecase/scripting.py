"""What the scripts share: options from flags or a JSON recipe, logging, and errors without a traceback."""

import logging
import sys
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, field
from typing import Any, ClassVar

from .errors import InputError, missing_module
from .storage.reading import read_json_object


def option(default: Any, help: str, **metadata: Any) -> Any:
    """A dataclass field that becomes a flag."""
    metadata["help"] = help.replace("%", "%%")
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def set_defaults(parser: Any, settings: Mapping[str, Any], origin: str = "") -> None:
    """Check `settings` as flags would be checked. `origin` opens the message of an error."""
    unknown = settings.keys() - parser.actions.keys()
    if unknown:
        raise InputError(f"{origin}unknown options: {', '.join(sorted(unknown))}")
    for name, value in settings.items():
        action = parser.actions[name]
        if action.nargs == "+" and not isinstance(value, list | None):
            value = [value]
        for item in value if isinstance(value, list) else [value]:
            if action.choices and item is not None and item not in action.choices:
                raise InputError(f"{origin}{action.dest} must be one of {', '.join(map(str, action.choices))}")
        action.required = False
        parser.set_defaults(**{name: value})


def make_parser(classes: Sequence[Any], description: str | None = None) -> Any:
    """Return a parser with a flag for each field of the dataclasses. Its `actions` gives each field's first flag."""
    from transformers import HfArgumentParser  # Here, so that workers who only unpickle options do not wait for it.

    class Parser(HfArgumentParser):
        actions: ClassVar[dict[str, Action]] = {}

        def add_argument(self, *names: Any, **settings: Any) -> Action:
            action = super().add_argument(*names, **settings)
            self.actions.setdefault(action.dest, action)
            return action

    return Parser(list(classes), description=description)


def _fill(parser: Any, argv: Sequence[str]) -> tuple[Any, ...]:
    try:
        *filled, unknown_flags = parser.parse_args_into_dataclasses(list(argv), True, look_for_args_file=False)
    except ValueError as error:
        raise InputError(str(error)) from None
    if unknown_flags:
        raise InputError(f"unknown options: {' '.join(unknown_flags)}")
    return tuple(filled)


def parse_flags(
    parser: Any, argv: Sequence[str], choose_defaults: Callable[[dict[str, Any]], Mapping[str, Any]] | None = None
) -> tuple[Any, ...]:
    """Fill the dataclasses of `make_parser`. A JSON recipe may come first, and flags then override it.

    `choose_defaults` takes the options that were given either way, and gives values for the others.
    """
    recipe = {}
    if argv and argv[0].lower().endswith(".json"):
        path, *argv = argv
        recipe = read_json_object(path)
        set_defaults(parser, recipe, f"{path}: ")
    if choose_defaults:
        flags, _ = parser.parse_known_args(argv, Namespace(**dict.fromkeys(parser.actions, MISSING)))
        given = recipe | {name: value for name, value in vars(flags).items() if value is not MISSING}
        set_defaults(parser, {**choose_defaults(given), **recipe})
    return _fill(parser, argv)


def parse_arguments(classes: Sequence[Any], argv: Sequence[str], description: str | None = None) -> tuple[Any, ...]:
    """Fill dataclasses from flags, which may follow a JSON recipe."""
    return parse_flags(make_parser(classes, description), argv)


def parse_keywords(classes: Sequence[Any], options: Mapping[str, Any]) -> tuple[Any, ...]:
    """Fill dataclasses from values, with the checks that flags get."""
    parser = make_parser(classes)
    set_defaults(parser, options)
    missing = [name for name, action in parser.actions.items() if action.required]
    if missing:
        raise InputError(f"give {' and '.join(missing)}")
    return _fill(parser, [])


def start_logging() -> None:
    """Show the progress of the package and of the scripts on standard error."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    for package in (__package__, "bundled"):
        logging.getLogger(package).setLevel(logging.INFO)


def peek_at(name: str, argv: Sequence[str]) -> object:
    """The value of one option, from the flags or their recipe, before the others are known."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument(f"--{name}")
    if argv and argv[0].lower().endswith(".json"):
        parser.set_defaults(**{name: read_json_object(argv[0]).get(name)})
    return getattr(parser.parse_known_args(argv)[0], name)


@contextmanager
def as_script() -> Iterator[None]:
    """With a log, and with a line in place of a traceback for what the user can mend."""
    start_logging()
    try:
        yield
    except InputError as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"error: {missing_module(error.name)}")
    except OSError as error:
        if not error.strerror:
            raise
        sys.exit(f"error: {error.filename or 'cannot write'}: {error.strerror}")


def run_script(job: Callable[..., object], *classes: Any, description: str | None = None) -> None:
    """Call `job` with `classes`, filled from the command line."""
    with as_script():
        job(*parse_arguments(classes, sys.argv[1:], description))


def run_step(steps: Mapping[str, tuple[Any, type]], description: str | None) -> None:
    """For a script whose first argument names one of `steps`: a job, and the class of its arguments."""
    parser = ArgumentParser(description=description)
    choices = parser.add_subparsers(dest="step", required=True, metavar="STEP")
    for name, (job, _) in steps.items():
        choices.add_parser(name, help=str(job.__doc__).splitlines()[0])
    job, arguments = steps[parser.parse_args(sys.argv[1:2]).step]
    with as_script():
        job(*parse_arguments([arguments], sys.argv[2:], job.__doc__))
