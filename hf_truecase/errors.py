"""The error for faults that the user can mend."""


class InputError(ValueError):
    """A bad file, model or option. Commands print its message without a traceback."""


class LineError(InputError):
    """A fault on a line of the file that is being read, whose name the reader does not know."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(f"line {number}: {cause}")


def located(error: InputError, name: object) -> InputError:
    """`error` with the file's name before it, unless it has that already."""
    if str(error).startswith((f"{name}:", f"{name}, line")):
        return error
    return InputError(f"{name}{',' if isinstance(error, LineError) else ':'} {error}")
