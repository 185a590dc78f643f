"""Numbers and the clean read with the bundled marks and capitals."""

import re

import pytest

from hf_truecase import punctuate, truecase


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


@pytest.mark.parametrize(
    "spoken",
    ["the trial period ended", "a new line of products", "it was a difficult period", "the patient has colon cancer"],
)
def test_a_commands_word_stays_where_it_is_a_noun(spoken):
    assert punctuate(spoken, commands=True) == punctuate(spoken)


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("i went home period", "I went home."),
        ("we are in the grace period period", "We are in the grace period."),
        ("the trial period ended period we are happy period", "The trial period ended. We are happy."),
    ],
)
def test_period_is_a_command_where_a_sentence_ends(spoken, expected):
    assert punctuate(spoken, commands=True) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Did you take it? Uh uh.",
        "Give 10 mg IM now.",
        "Mr. Um from Seoul will join the call.",
        "If you know, you know.",
        "The filter is 0.2 um.",
        "They gain more, and more and more wealth leaves the town.",
        "More of us- are willing to join.",
    ],
)
def test_the_clean_read_keeps_what_is_meant(text):
    assert punctuate(text, clean=True) == text


def test_the_clean_read_leaves_a_line_in_another_language(cli):
    lines = "um we would like to cancel the order that we made\ner ist um acht uhr nach hause gekommen\n"
    output = cli("punctuate", "--clean", "--no-case", "--language", "en", stdin=lines.encode()).output.decode()
    assert re.findall(r"\w+", output) == lines.split()[1:]


@pytest.mark.parametrize(
    "edited",
    [
        "The president of the club met the queen in Leeds.",
        "Sie wohnt im Keller eines alten Hauses, das ihrer Tante gehört.",
        "El presidente del gobierno visitó una fábrica de Sevilla.",
    ],
)
def test_edited_text_stays_as_it_is(edited):
    assert punctuate(edited) == truecase(edited) == edited


def test_a_plain_mistake_in_edited_text_is_still_mended():
    assert punctuate("I met john in paris.") == "I met John in Paris."
