"""Casing by convention: names, addresses, titles and captions."""

import pytest
from transformers import AutoModel, AutoTokenizer, pipeline

from hf_truecase import InputError, TruecaseBatch, Truecaser, tag, truecase
from hf_truecase.models.words import split_with_gaps
from hf_truecase.runtime.truecasers import _is_regular
from hf_truecase.text.conventions import apply_conventions

STYLED = {
    "name": [
        "Long, Grant",
        "Ana de la Cruz-McNair III",
        "Ludwig van Beethoven",
        "Smith, Van Allen",
        "J.R. O'Malley Jr.",
        "Rose Hill, PhD",
        "Bank of the West LLC",
        "AT&T Inc.",
        "Vi Tran",
        "Pham Van Duc",
        "Mei Di Zhang",
        "Kim van der Berg",
        "Helen Y Baker",
        "Juan Ramos y Cruz",
        "Ramos y Cruz, Juan",
        "Park Ha Na",
        "Harbor Bank, NA",
        "Miller, Asa",
        "Norsk Hydro ASA",
        "Jose\u0301 Marti\u0301n",
    ],
    "address": [
        "14 NE 3rd St, Salem OR 97301",
        "7 Elm Ct",
        "90 OR-99 Suites 4 and 5, The Shops at Oak Park",
        "9 Paseo de la Luna",
        "7 Elm Ct, Hartford, CT 06103",
        "PO Box 9, Ottawa ON K1A 0B1",
        "3 The Green, Newcastle upon Tyne NE1 4ST",
        "Unit 2, 80 George St, Sydney NSW 2000",
        "8 King St Apt 4S, Fonthill ON L0S 1E0",
        "c/o Ann Lee, 2 Super Way, Chester-le-Street DH3 3AA",
        "6 The Parade, Weston-super-Mare",
        "5 Rue d'Auteuil, Val-d'Or QC J9P 1A1",
        "20 D'Arcy St, Toronto",
        "BFPO 52",
        "Lvl 2, 6 Oak Cres Nth, Bondi NSW 2026",
        "41 Lake Plz Bsmt, Palm Bch FL 33480",
        "4 Ash St, Room BR-12",
    ],
    "title": [
        "A Guide to the iPhone and USB",
        "Rocky IV: The Road to Moscow",
        "What It Is For",
        "Speaker 20kHz 500ml",
        "Cats vs. Dogs",
        "Farming in the US\nCome with Us\nUS Troops Leave",
    ],
}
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


@pytest.mark.parametrize(("style", "text"), [(style, text) for style, texts in STYLED.items() for text in texts])
def test_a_style_gives_one_result_in_any_casing(style, text):
    assert truecase([text.upper(), text.lower()], style=style) == [text, text]


def test_styles_work_in_the_pipeline_and_the_batch_callable():
    assert pipeline("truecasing")("LONG, GRANT", style="name") == "Long, Grant"
    assert TruecaseBatch(style="address")({"text": ["1 OAK RD, TROY NY 12180"]})["text"] == ["1 Oak Rd, Troy NY 12180"]


def test_words_win_over_a_style():
    assert truecase("PIET DEVRIES", style="name", words=["deVries"]) == "Piet deVries"


def test_an_unknown_style_is_refused():
    with pytest.raises(InputError, match="prose, name, address, title"):
        truecase("a", style="names")


def test_each_field_has_its_own_style(cli, write):
    table = write("t.csv", "WHO,WHERE,dc:title\nHOPE HILL,2 SW 1ST AVE,WE WILL CALL YOU.\n")
    result = cli("truecase", table, "--field", "WHO:name", "--field", "WHERE:address", "--field", "dc:title")
    assert result.output == b"WHO,WHERE,dc:title\nHope Hill,2 SW 1st Ave,We will call you.\n"


def test_only_caps_leaves_other_lines_alone(cli, write):
    result = cli("truecase", write("t.txt", "WE SAW McCARTHY.\nwe saw Paris.\n"), "--only-caps")
    assert result.output == b"We saw McCarthy.\nwe saw Paris.\n"


@pytest.mark.parametrize("text", KEPT)
def test_case_that_carries_meaning_stays(text):
    assert truecase(text) == text


@pytest.mark.parametrize("text", CAPTIONS)
def test_captions(text):
    label, line_break, speech = text.rpartition(")\n")
    assert truecase(label + line_break + speech.lower()) == text


def test_spelled_letters_are_one_entity():
    assert [entity["word"] for entity in tag("he worked for the b b c in london")] == ["b b c", "london"]


def test_the_lines_of_a_list_are_separate_entities():
    names = ["maria lopez", "john carter", "wei zhang"]
    assert [entity["word"] for entity in tag("\n".join(names))] == names


def test_hints_hold_where_the_context_agrees(cli, write):
    expected = ["We can ask Grace about the grace period.", "It is coated in VantaBlack, not `vantablack`."]
    texts, hints = [text.lower() for text in expected], ["Grace", "VantaBlack"]
    assert truecase(texts, hints=hints) == pipeline("truecasing")(texts, hints=hints) == expected
    assert list(TruecaseBatch(hints=hints)({"text": texts})["text"]) == expected
    printed = cli("truecase", "--hints", write("hints.txt", "\n".join(hints)), stdin="\n".join(texts).encode()).output
    assert printed.decode().splitlines() == expected


def test_only_one_of_a_doubled_word_is_the_hinted_name():
    assert truecase("i think will will join us", hints=["Will"]).count("Will") == 1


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
    odds = Truecaser.from_pretrained(folder).model.capital_odds([split_with_gaps("omar  flew to\noslo")] * 2, [1, 3])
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
    assert _is_regular(spelling) == is_regular


@pytest.mark.parametrize(
    ("cased", "expected"),
    [("At 9:00 Am Eastern", "At 9:00 AM Eastern"), ("By 11 Pm.", "By 11 PM."), ("By 5 pm",) * 2, ("2 Am I late?",) * 2],
)
def test_the_half_of_a_day_is_in_one_case(cased, expected):
    assert apply_conventions(cased, Truecaser.from_pretrained().model.featuriser.counts) == expected


def test_a_scripts_note_on_a_voice_is_in_capitals():
    assert "(O.S.)" in truecase("MAN (O.S.): COME IN.")
