"""Real users' text, through the bundled truecaser."""

import pytest
from transformers import pipeline

from hf_truecase import InputError, Truecaser, pretrained, truecase


def test_greek_keeps_its_final_sigma():
    for text in ("ΟΔΟΣ ΣΟΦΟΣ", "οδος σοφος"):
        assert truecase(f"we read {text} today").lower() == "we read οδος σοφος today"


@pytest.mark.parametrize("text", ["", " ", "\n\r\n", "12 345.6", "?!", "😀", "東京"])
def test_nothing_to_do(text):
    assert truecase(text) == text


@pytest.mark.usefixtures("stub_models")
def test_lists_and_bad_input():
    assert truecase([]) == []
    assert truecase(("", "we left rome.")) == ["", "We left Rome."]
    with pytest.raises(TypeError, match="item 1 is NoneType"):
        truecase(["a", None])
    with pytest.raises(InputError, match="truecaser-en, ner-en"):
        pretrained("truecaser-xx")


@pytest.mark.usefixtures("stub_models")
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
@pytest.mark.usefixtures("stub_models")
def test_terms_are_spelled_as_given(text):
    terms = ["macOS", "Blue Widget", "Node.js", "bell hooks", "CAR", "CA"]
    assert truecase(text.lower(), words=terms) == truecase(text.upper(), words=terms) == text


@pytest.mark.usefixtures("stub_models")
def test_terms_leave_addresses_alone():
    assert truecase("see http://x.org/macos now", words=["macOS"]) == "See http://x.org/macos now"


@pytest.mark.usefixtures("stub_models")
def test_terms_come_from_a_file_too(write, cli):
    words = write("words.txt", "\ufeffgRPC\r\n\r\n  Blue Widget \r\n")
    assert truecase("grpc and blue widget", words=words) == "gRPC and Blue Widget"
    result = cli("truecase", "--keep-case", "--words", words, stdin=b"grpc is SO good\n")
    assert result.output == b"gRPC is SO good\n"


@pytest.mark.usefixtures("stub_models")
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


@pytest.mark.usefixtures("stub_models")
def test_an_object_prepares_its_options_once(write):
    words = write("words.txt", "gRPC\n")
    truecaser = Truecaser.from_pretrained(words=words, keep_case=True)
    words.unlink()
    assert truecaser("we use grpc a LOT") == "We use gRPC a LOT"
    assert truecaser(["grpc", ""]) == ["gRPC", ""]
