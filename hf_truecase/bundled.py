"""The checkpoints that come with the package."""

from pathlib import Path

from .errors import InputError

DEFAULT_TRUECASER = "truecaser-en"
DEFAULT_TAGGER = "ner-en"
BUNDLED = (DEFAULT_TRUECASER, DEFAULT_TAGGER)


def pretrained(name: str) -> str:
    """The path of a bundled checkpoint, `"truecaser-en"` or `"ner-en"`, for `from_pretrained` or `pipeline`."""
    if name not in BUNDLED:
        raise InputError(f"no bundled checkpoint is named {name!r}; choose from {', '.join(BUNDLED)}")
    return str(Path(__file__).parent / "checkpoints" / name)
