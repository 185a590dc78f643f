"""Random numbers are spoken within sentences, and the bundled punctuator must never write a wrong value."""

import random
import re

import pytest
from num2words import num2words

from hf_truecase import punctuate

DIGITS = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
MONTHS = ["january", "march", "april", "june", "july", "september", "november"]
OPENINGS = ["", "well ", "she told me that ", "i checked again and ", "as far as i know "]
CLOSINGS = ["", " i think", " and that is final", " so let me know", " thank you very much", " is that right"]


def said(number, to="cardinal"):
    return num2words(number, to=to).replace("-", " ").replace(",", "")


def spelled(rng, digits):
    zero = rng.choice(["oh", "zero"])
    return " ".join(DIGITS[int(digit)] if digit != "0" else zero for digit in digits)


def a_range(rng):
    low = rng.randint(2, 80)
    high, scale = rng.randint(low + 1, min(3 * low, 99)), rng.choice([1, 1000])
    first = said(low) if scale > 1 and rng.random() < 0.5 else said(low * scale)
    frame = rng.choice(
        ["it costs between {} and {} dollars", "we pay {} to {} dollars", "it takes from {} to {} euros"]
    )
    return frame.format(first, said(high * scale)), [low * scale, high * scale]


def a_time(rng):
    hour, minute = rng.randint(1, 12), rng.randint(1, 59)
    minutes = said(minute) if minute > 9 else f"oh {said(minute)}"
    frame = rng.choice(["the train leaves at {} {} pm", "we meet at {} {} am"])
    return frame.format(said(hour), minutes), [f"{hour}:{minute:02}"]


def a_zip_code(rng):
    code = f"{rng.randint(100, 9999):04}{rng.choice('00123456789')}"
    return rng.choice(["my zip code is {}", "the zip is {}"]).format(spelled(rng, code)), [code]


def a_phone_number(rng):
    number = f"{rng.randint(201, 989)}{rng.randint(0, 9_999_999):07}"
    return rng.choice(["call me on {}", "her number is {}"]).format(spelled(rng, number)), [number]


def a_price(rng):
    dollars, cents = rng.choice([rng.randint(2, 999), rng.randint(1000, 999_999)]), rng.choice([0, rng.randint(2, 99)])
    price = f"{said(dollars)} dollars" + (f" and {said(cents)} cents" if cents else "")
    return rng.choice(["the total is {}", "we paid {} for it"]).format(price), [
        f"{dollars}.{cents:02}" if cents else dollars
    ]


def a_date(rng):
    month, day, year = rng.choice(MONTHS), rng.randint(1, 30), rng.randint(1950, 2029)
    frame = rng.choice(["it was signed on {0} {1} {2}", "it is due on the {1} of {0} {2}"])
    return frame.format(month, said(day, "ordinal"), said(year, "year")), [day, year]


@pytest.mark.parametrize("make", [a_range, a_time, a_zip_code, a_phone_number, a_price, a_date])
def test_no_value_is_wrong_and_nine_in_ten_are_in_digits(make):
    rng = random.Random(make.__name__)
    drawn = [make(rng) for _ in range(334)]
    spoken = [rng.choice(OPENINGS) + text + rng.choice(CLOSINGS) for text, _ in drawn]
    in_digits = 0
    for (_, values), written in zip(drawn, punctuate(spoken, numbers=True, language="en"), strict=True):
        found = [re.sub("[,-]", "", number) for number in re.findall(r"\d+(?:[,.:-]\d+)*", written)]
        assert found in ([], list(map(str, values))), written
        in_digits += bool(found)
    assert in_digits >= 0.9 * len(drawn)


@pytest.mark.parametrize("language", ["de", "es", "fr", "it", "nl", "pt"])
def test_no_value_is_wrong_in_the_other_languages(language):
    frame = {"de": "das kostet {} euro", "es": "son {} euros", "fr": "il y a {} élèves", "it": "ci sono {} persone"}
    frame |= {"nl": "dat kost {} euro", "pt": "são {} euros"}
    rng = random.Random(language)
    values = [rng.randint(10, 10 ** rng.randint(2, 6)) for _ in range(100)]
    spoken = [frame[language].format(num2words(value, lang=language).replace(",", "")) for value in values]
    in_digits = 0
    for value, written in zip(values, punctuate(spoken, numbers=True, language=language), strict=True):
        found = re.sub(r"\D", "", written)
        assert found in ("", str(value)) and not re.search(r"\d[^\d]{2,}\d", written), written
        in_digits += bool(found)
    assert in_digits >= 90


def test_a_small_number_stays_a_word_in_the_other_languages():
    assert punctuate("sei qui", numbers=True, language="it").startswith("Sei qui")
    assert punctuate("son veintitrés euros", numbers=True, language="es") == "Son 23 euros."
