"""Styles and hints with the bundled counts and weights."""

import pytest
from transformers import pipeline

from hf_truecase import TruecaseBatch, truecase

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
        "Banks, Ha Na",
        "Trust, Mi Na",
        "Lee, Min Se",
        "Mai Van Duc",
        "Luong Van Thanh",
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


@pytest.mark.parametrize(("style", "text"), [(style, text) for style, texts in STYLED.items() for text in texts])
def test_a_style_gives_one_result_in_any_casing(style, text):
    assert truecase([text.upper(), text.lower()], style=style) == [text, text]


def test_hints_hold_where_the_context_agrees(cli, write):
    expected = ["We can ask Grace about the grace period.", "It is coated in VantaBlack, not `vantablack`."]
    texts, hints = [text.lower() for text in expected], ["Grace", "VantaBlack"]
    assert truecase(texts, hints=hints) == pipeline("truecasing")(texts, hints=hints) == expected
    assert list(TruecaseBatch(hints=hints)({"text": texts})["text"]) == expected
    printed = cli("truecase", "--hints", write("hints.txt", "\n".join(hints)), stdin="\n".join(texts).encode()).output
    assert printed.decode().splitlines() == expected


def test_only_one_of_a_doubled_word_is_the_hinted_name():
    assert truecase("i think will will join us", hints=["Will"]).count("Will") == 1
