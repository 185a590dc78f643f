"""What the bundled truecaser writes."""

import pytest

from hf_truecase import pretrained, truecase
from hf_truecase.text.casings import recase

from ..runtime.test_backends import assert_gives_the_argmax

WELL_CASED = {
    "spacing": ["We  won't ,and I   can't see O'Neill's car", "\tI don’t think O’Connor’s son is in Dublin .  "],
    "inner capitals": ["She bought an iPad on eBay for McCartney.", "It is a NATO-led force, said the BBC."],
    "sentence starts": [
        '"Stop," he said. "Where is Mr. Jones?"',
        '"No," they replied. "Are you sure?"',
        "He nodded.  “Can we go now?” “Not yet.”",
        'Use a short word, e.g. "cat" or "dog".',
        "(We left early.) It was cold.",
        "- Buy some milk\n- Call the bank\n• Then go home",
        "1. Open the door\n2. Close it again",
        "🎉 We won the game",
        "Bring some fruit, e.g. apples or pears.",
        "It rained\n\nWe stayed in",
    ],
    "short lines": ["Thank you", "Good morning", "Los Angeles", "See you"],
    "hard wraps": ["We walked along the\nriver until it was\r\ndark in Paris."],
    "transcript marks": [
        "SPEAKER_02: We can start now",
        "speaker 1: We met in [crosstalk] the park <unk> last week",
        "[00:01:02] [Music] We are back",
        "00:12:03.500 So that was Berlin. SPEAKER_00: What came next?",
        "ANNA: We are late",
    ],
    "addresses and code": [
        "See https://Example.com/london?q=Ab or www.paris.fr for more.",
        "Write to john.Smith@london.org or ask @mary_Jones about #paris today.",
        "The file is in /home/anna/Docs/london.txt or C:\\users\\john\\Notes now.",
        "Then run `git Checkout london` in the shell.",
    ],
    "colour codes": ["\x1b[1;32mWe met in \x1b[0mParis.\x1b[0m"],
    "unicode": ["We met in\u00a0Paris and\u200b London.", "We saw 東京 on a sign in Tokyo, and שלום means peace."],
}


KEPT_AS_TYPED = ("transcript marks", "addresses and code")


LOWERED_WORDS = ("We", "So", "Berlin", "What", "See", "Write", "The", "Then")


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in WELL_CASED.items() for text in texts])
def test_lower_case_text_is_restored(kind, text):
    typed = text.lower()
    if kind in KEPT_AS_TYPED:
        typed = " ".join(word.lower() if word in LOWERED_WORDS else word for word in text.split(" "))
    assert typed != text
    assert truecase(typed) == text


@pytest.mark.parametrize("casing", ["upper", "title", "random"])
def test_every_casing_gives_one_result(casing):
    text = "They didn't see Maria in Rome. She was at the BBC."
    assert truecase(recase(text, casing)) == text


def test_a_sentence_goes_on_past_a_long_run_of_data():
    blob = "ab" * 100_000
    assert truecase(f"we left paris {blob} for london") == f"We left Paris {blob} for London"


def test_it_gives_the_argmax_of_the_models_logits():
    assert_gives_the_argmax(pretrained("truecaser-en"))
