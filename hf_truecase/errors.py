"""The errors for faults that the user can mend."""

from importlib.util import find_spec

_EXTRAS: dict[str, tuple[str, ...]] = {
    "train": ("accelerate", "datasets", "evaluate", "num2words", "onnx", "peft"),
    "ray": ("ray",),
    "tables": ("pyarrow",),
    "demo": ("gradio",),
}


class InputError(ValueError):
    """A bad file, model or option. Commands print its message without a traceback."""


class LineError(InputError):
    """A fault on a line of the file that is being read, whose name the reader does not know."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(f"line {number}: {cause}")


class UnknownField(InputError):
    """A table's field of text is missing or was not named. `names` are the fields that the table has."""

    names: tuple[str, ...] = ()


def located(error: InputError, name: object) -> InputError:
    """`error` with the file's name before it, unless it has that already."""
    if str(error).startswith((f"{name}:", f"{name}, line")):
        return error
    kind = InputError if isinstance(error, LineError) else type(error)
    named = kind(f"{name}{',' if isinstance(error, LineError) else ':'} {error}")
    vars(named).update(vars(error))
    return named


def missing_module(name: str | None, user: str = "this") -> ModuleNotFoundError:
    """An error that says what to install. `user` is what needed the module."""
    extra = next((extra for extra, modules in _EXTRAS.items() if name in modules), None)
    source = f"the {extra} extra installs" if extra else "a full install of hf-truecase brings"
    return ModuleNotFoundError(f"{user} needs {name}, which {source}", name=name)


def require_transformers(user: str = "this") -> None:
    """A light install lacks these, and another library may have held Transformers back."""
    for name in ("torch", "transformers", "torchcrf"):
        if not find_spec(name):
            raise missing_module(name, user)
    from transformers import __version__

    if tuple(map(int, __version__.split(".")[:2])) < (5, 27):
        raise ImportError(f"{user} needs transformers 5.27 or later, but {__version__} is installed")
