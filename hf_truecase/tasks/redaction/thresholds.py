"""How likely a word must be to be taken for a name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ...errors import InputError

SETTINGS = "redaction"  # Their key in a checkpoint's config.


@dataclass(frozen=True)
class Thresholds:
    """The least probability at which a word is redacted, even if the tagger's best path leaves it out.

    The defaults are for a model whose own were never fitted.

    Attributes:
        person: Of being in a person's name.
        common_person: The same, for a word that is mostly written in lower case.
        other: Of being in any wanted entity.
        common_other: The same, for such a common word.
        sure: For a name to be looked for in the rest of its document.
        everyday_word: For a name that is one everyday English word, such as `Network`, even on the best path.
        everyday_words: The same, for a name of several such words.
    """

    person: float = 0.05
    common_person: float = 0.3
    other: float = 0.3
    common_other: float = 0.5
    sure: float = 0.8
    everyday_word: float = 0.9
    everyday_words: float = 0.7

    @classmethod
    def of_checkpoint(cls, name: str, config: Mapping[str, Any]) -> Self:
        stored = config.get(SETTINGS) or {}
        try:
            if all(0 < value <= 1 for value in stored.values()):
                return cls(**stored)
        except (TypeError, AttributeError):
            pass
        raise InputError(f"{name}: cannot load this checkpoint: its {SETTINGS} thresholds are not valid")
