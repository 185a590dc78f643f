"""Casing by convention: names, addresses, titles and captions."""

import pytest
from transformers import AutoModel, AutoTokenizer, pipeline

from hf_truecase import InputError, TruecaseBatch, Truecaser, tag, truecase
from hf_truecase.languages.en.conventions import apply_conventions
from hf_truecase.languages.lexicon import Lexicon
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.models.words import split_with_gaps
from hf_truecase.text.casings import is_regular_spelling

KEPT = [
    "We sent %d files to {firstName} at %H:%M.",
    "Read $CONFIG_DIR and {{ userId }} first.",
    "The build is 9be41c07d and the key is xK4pQ7z.",
    "It is rated at 3 kW and 250 mA.",
    "Open Main.swift or gs://Logs/DayOne now.",
    "We <b id=TopRow hidden>agree</b> now.",
]
CAPTIONS = [
    "(Officer Diaz)\nStep out of the car.",
    "♪ The sun is up ♪\n♪ The day is new ♪",
    "I was going to call...\n...and then I forgot.",
    "It costs ten dollars incl. tax.",
    "That is a load of s**t.",
    "We met Anna McElhinney at the N H S office.",
]


def test_styles_work_in_the_pipeline_and_the_batch_callable():
    assert pipeline("truecasing")("LONG, GRANT", style="name") == "Long, Grant"
    assert TruecaseBatch(style="address")({"text": ["1 OAK RD, TROY NY 12180"]})["text"] == ["1 Oak Rd, Troy NY 12180"]


def test_words_win_over_a_style():
    assert truecase("PIET DEVRIES", style="name", words=["deVries"]) == "Piet deVries"


def test_an_unknown_style_is_refused():
    with pytest.raises(InputError, match="prose, name, address, title"):
        truecase("a", style="names")


@pytest.mark.usefixtures("stub_models")
def test_each_field_has_its_own_style(cli, write):
    table = write("t.csv", "WHO,WHERE,dc:title\nHOPE HILL,2 SW 1ST AVE,WE WILL CALL YOU.\n")
    result = cli("truecase", table, "--field", "WHO:name", "--field", "WHERE:address", "--field", "dc:title")
    assert result.output == b"WHO,WHERE,dc:title\nHope Hill,2 SW 1st Ave,We will call you.\n"


@pytest.mark.usefixtures("stub_models")
def test_only_caps_leaves_other_lines_alone(cli, write):
    result = cli("truecase", write("t.txt", "WE SAW McCARTHY.\nwe saw Paris.\n"), "--only-caps")
    assert result.output == b"We saw McCarthy.\nwe saw Paris.\n"


@pytest.mark.parametrize("text", KEPT)
@pytest.mark.usefixtures("stub_models")
def test_case_that_carries_meaning_stays(text):
    assert truecase(text) == text


@pytest.mark.parametrize("text", CAPTIONS)
@pytest.mark.usefixtures("stub_models")
def test_captions(text):
    label, line_break, speech = text.rpartition(")\n")
    assert truecase(label + line_break + speech.lower()) == text


@pytest.mark.usefixtures("stub_models")
def test_spelled_letters_are_one_entity():
    assert [entity["word"] for entity in tag("he worked for the b b c in london")] == ["b b c", "london"]


@pytest.mark.usefixtures("stub_models")
def test_the_lines_of_a_list_are_separate_entities():
    names = ["maria lopez", "john carter", "wei zhang"]
    assert [entity["word"] for entity in tag("\n".join(names))] == names


@pytest.mark.usefixtures("stub_models")
def test_words_are_certain_and_win_over_hints():
    assert truecase("a grace period", words=["GRACE"], hints=["Grace"]) == "A GRACE period"
    assert truecase("DEVRIES, ANN", style="name", hints=["DeVries"]) == "DeVries, Ann"


def test_a_character_truecaser_takes_hints(models):
    text, model = "omar flew to oslo", models.truecaser("char")
    assert truecase(text, model=model, hints=["Oslo"]).lower() == text
    assert truecase("we flew to zzyzx", model=model, hints=["ZzYzx"]).endswith(" ZzYzx")


def test_a_character_truecaser_gives_a_hint_the_odds_of_its_words_first_letter(models):
    folder, text = models.truecaser("char"), "omar flew to oslo"
    logits = AutoModel.from_pretrained(folder)(
        **AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    ).logits
    odds = Truecaser.from_pretrained(folder).caser.capital_odds([split_with_gaps("omar  flew to\noslo")] * 2, [1, 3])
    assert odds.tolist() == pytest.approx(logits[0, [5, 13]].diff().flatten().tolist(), abs=1e-4)


@pytest.mark.parametrize(
    ("spelling", "is_regular"),
    [
        *((word, True) for word in ("OpenAI", "iPad", "DeLuca", "GPUs", "NASA", "5GHz")),
        ("ConlL", False),
        ("SpAcY", False),
    ],
)
def test_a_guessed_spelling_must_have_a_regular_shape(spelling, is_regular):
    assert is_regular_spelling(spelling) == is_regular


@pytest.mark.parametrize(
    ("cased", "expected"),
    [("At 9:00 Am Eastern", "At 9:00 AM Eastern"), ("By 11 Pm.", "By 11 PM."), ("By 5 pm",) * 2, ("2 Am I late?",) * 2],
)
def test_the_half_of_a_day_is_in_one_case(cased, expected):
    assert apply_conventions(cased, Lexicon("en", CaseCounts)) == expected
    assert apply_conventions(cased, Lexicon("de", CaseCounts)) == cased


def test_a_scripts_note_on_a_voice_is_in_capitals():
    assert "(O.S.)" in truecase("MAN (O.S.): COME IN.")
