"""Numbers and the clean read with the bundled marks and capitals."""

import pytest

from hf_truecase import punctuate


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("um it grew twelve point five percent", "It grew 12.5%."),
        ("she moved to the u s in nineteen ninety eight", "She moved to the US in 1998."),
        ("my number is four one five five five five oh one three two", "My number is 415-555-0132."),
    ],
)
def test_speech_is_written(spoken, expected):
    assert punctuate(spoken, numbers=True, clean=True) == expected
