"""Real users' text, through the bundled truecaser."""

import pytest
from transformers import pipeline

from hf_truecase import InputError, Truecaser, pretrained, truecase
from hf_truecase.text.casings import recase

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


def test_greek_keeps_its_final_sigma():
    for text in ("ΟΔΟΣ ΣΟΦΟΣ", "οδος σοφος"):
        assert truecase(f"we read {text} today").lower() == "we read οδος σοφος today"


@pytest.mark.parametrize("text", ["", " ", "\n\r\n", "12 345.6", "?!", "😀", "東京"])
def test_nothing_to_do(text):
    assert truecase(text) == text


def test_lists_and_bad_input():
    assert truecase([]) == []
    assert truecase(("", "we left rome.")) == ["", "We left Rome."]
    with pytest.raises(TypeError, match="item 1 is NoneType"):
        truecase(["a", None])
    with pytest.raises(InputError, match="truecaser-en, ner-en"):
        pretrained("truecaser-xx")


def test_keep_case_leaves_words_with_a_capital():
    assert truecase("we told LaToya it was VERY cold in paris", keep_case=True) == (
        "We told LaToya it was VERY cold in Paris"
    )


@pytest.mark.parametrize(
    "text",
    [
        "macOS runs well. macOS is old.",
        "We use Blue Widget daily, but a widget is not blue.",
        "We use Blue\nWidget and Node.js, as bell hooks did.",
        "The cartoon has no CAR in it.",
        "We can't do it.",
    ],
)
def test_terms_are_spelled_as_given(text):
    terms = ["macOS", "Blue Widget", "Node.js", "bell hooks", "CAR", "CA"]
    assert truecase(text.lower(), words=terms) == truecase(text.upper(), words=terms) == text


def test_terms_leave_addresses_alone():
    assert truecase("see http://x.org/macos now", words=["macOS"]) == "See http://x.org/macos now"


def test_terms_come_from_a_file_too(write, cli):
    words = write("words.txt", "\ufeffgRPC\r\n\r\n  Blue Widget \r\n")
    assert truecase("grpc and blue widget", words=words) == "gRPC and Blue Widget"
    result = cli("truecase", "--keep-case", "--words", words, stdin=b"grpc is SO good\n")
    assert result.output == b"gRPC is SO good\n"


def test_the_pipeline(models):
    truecasing = pipeline("truecasing")
    assert truecasing("we left rome.") == "We left Rome."
    assert truecasing(["we left rome.", ""], batch_size=2) == ["We left Rome.", ""]
    assert truecasing([]) == []
    assert list(truecasing(text for text in ["we left rome."])) == ["We left Rome."]
    assert truecasing("we use grpc a LOT", keep_case=True, words=["gRPC"]) == "We use gRPC a LOT"
    assert pipeline("truecasing", words=["gRPC"])("we use grpc") == "We use gRPC"
    assert pipeline("truecasing", models.truecaser())("we left") == truecase("we left", model=models.truecaser())
    with pytest.raises(InputError, match="not a truecaser"):
        pipeline("truecasing", models.tagger())


def test_an_object_prepares_its_options_once(write):
    words = write("words.txt", "gRPC\n")
    truecaser = Truecaser.from_pretrained(words=words, keep_case=True)
    words.unlink()
    assert truecaser("we use grpc a LOT") == "We use gRPC a LOT"
    assert truecaser(["grpc", ""]) == ["gRPC", ""]
