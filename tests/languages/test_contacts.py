"""E-mail addresses, numbers and other identifiers, which no model is asked about."""

import random
import re

import pytest
from num2words import num2words
from stdnum import luhn

from hf_truecase import punctuate, redact
from hf_truecase.languages.en.spoken_numbers import read_numbers

CONTACTS = ["EMAIL", "PHONE", "CARD", "ID"]
# What stands between « and » is to become the type after it.
MARKED = """
write to «a.o'neil+x@mail.example.org»EMAIL.
or to «ops@corp.local»EMAIL
_ask «jo_lee@example.org»EMAIL_
the link has ?to=«jo%40example.com»EMAIL&n=1
it is «jo dot lee at example dot com»EMAIL okay
Write to «Jo dot Lee, at example. Dot com»EMAIL.
my email is «jo lee at g mail dot com»EMAIL thanks
email «j lee nineteen eighty at example.org»EMAIL
«jo (at) example [dot] co [dot] uk»EMAIL
«jo@example dot com»EMAIL
reach «anna underscore b at yahoo»EMAIL
it is available at example.org, so visit us at example dot com
call «(212) 555-0134»PHONE or «+44 (0)20 7946 0958»PHONE
«+1 (415) 555-0132 x12»PHONE now
«415.555.0132»PHONE or «415–555–0132»PHONE or «４１５ 555 0132»PHONE or call «555.0132»PHONE
it holds «4155552671.0»PHONE
ring «020 7946 0958»PHONE
it's «two one two double five five oh one three four»PHONE thanks
dial «one eight hundred two two two one two twelve»PHONE
«2125550134»PHONE\\n«2125550135»PHONE
call «212 555 0105»PHONE 7 days a week, or «617 555 0127»PHONE «212 555 0169»PHONE
call «212 555 0105»PHONE before 2030
try «nine six one dash 958 twenty twenty two»PHONE or «887, um, twenty seventy one»PHONE
it was «fifty three sixty. eighteen twenty, sixty nine eighty seventy sixty two»CARD
card «4111 1111 1111 1111»CARD «12 28»ID
amex «3782-822463-10005»CARD.
«4111 1111»CARD\\n«1111 1111»CARD
«4111 1111 1111 1112»CARD
«four one one one one one one wine one one one one one one one one»CARD
«four fine one one one one one one one one one one one one one one»CARD
we sold 1500000 for 1,200,300.50 in 2019-2020, on 2021-03-04 at 10:30
in 2019, 350 people came; from 1939-1945; $12345678; 12345678 dollars; 943 billion pesos
the ratio was 0.7071067811 at 48.858 12.294
two million three hundred thousand and five, on march fifteen twenty eighteen
three point one four one five nine two six
one or two of them are at home, and 10, 20, 30, 40 came in 2018, 2019, 2020
order «12345678»ID and «X1234567»ID
my social is «five three six nine oh four three nine nine»ID
account number is «12345»ID, sort code «01-23-45»ID
my account has 12000 dollars
my passport number is «a b one two three four five six»ID
«GB82 WEST 1234 5698 7654 32»ID was the one
the cvv is «one two three»ID, and my pin is «0000»ID
card ending in «4242»ID, for the year ending in 2020
my date of birth is the «third of march nineteen eighty seven»ID okay
born on «march 14, 1987»ID, as was another born in 1987
from «2001:db8::ff00:42:8329»ID and «10.0.0.1»ID, version 1.2.3.4 at 10:30:45
«one ninety two dot one sixty eight dot one dot one»ID
use «sk-test-0000aaaa1111bbbb2222»ID or «9f8e7d6c5b4a39281706f5e4d3c2b1a0»ID
password: «hunter2»ID, my password is «sunshine»ID. my password is not working
i live at «12 baker street london nw1 6xe»ID
«1600 pennsylvania avenue nw, washington, dc 20500»ID
at «forty two elm drive springfield six two seven oh four»ID
a 10 minute drive on a 3 lane highway, and in 2019 wall street fell
"""


@pytest.mark.parametrize("marked", MARKED.strip().splitlines())
def test_an_identifier_goes_and_all_else_stays(marked):
    marked = marked.replace("\\n", "\n")
    text, expected = (re.sub("«(.*?)»([A-Z]+)", form, marked) for form in (r"\1", r"[\2]"))
    assert redact(text, types=CONTACTS) == expected


def test_an_address_is_one_place():
    assert redact("it is at 12 elm road, 62704", types=["LOC"]) == "it is at [LOC]"


def words_of(number):
    return re.sub("[,-]", " ", num2words(number))


def test_a_cardinal_is_read_back():
    rng = random.Random(0)
    for _ in range(500):
        value = rng.randrange(10 ** rng.randint(1, 12))
        assert [number.digits for number in read_numbers(" ".join(words_of(value).split()))] == [str(value)]


def say(digits, rng):
    """One group, typed or in any of the ways to say it."""
    style = rng.choice(["typed", "digits", "pairs", "mixed"])
    if style == "typed":
        return digits
    words = []
    while digits:
        if len(digits) == 3 and digits[0] != "0" and digits[1:] == "00":
            said, size = words_of(int(digits)), 3
        elif digits[:2] == digits[0] * 2 and rng.random() < 0.5:
            said, size = f"double {words_of(int(digits[0]))}", 2
        elif style == "pairs" and len(digits) % 2 == 0 and digits[0] != "0":
            said, size = words_of(int(digits[:2])), 2
        elif style == "mixed" and rng.random() < 0.3:
            said, size = digits[0], 1
        else:
            said, size = rng.choice(["oh", "zero"]) if digits[0] == "0" else words_of(int(digits[0])), 1
        words.append(said)
        digits = digits[size:]
    return " ".join(words)


def dictated_sentence(rng):
    def digits(count):
        return "".join(rng.choices("0123456789", k=count))

    if rng.random() < 0.5:
        number = rng.choice("45") + digits(14)
        number += luhn.calc_check_digit(number) if rng.random() < 0.8 else digits(1)
        groups, openings = re.findall("....", number), ["my card number is", "please charge", "sure it's"]
    else:
        groups = [rng.choice("23456789") + digits(2), rng.choice("23456789") + digits(2), digits(4)]
        openings = ["call me on", "you can try", "she gave me"]
    said = say(groups[0], rng)
    for group in groups[1:]:
        said += rng.choice([" ", " ", " ", ", ", ". ", "-", " – ", " uh ", " um ", " dash "]) + say(group, rng)
    return f"{rng.choice(openings)} {said} {rng.choice(['', 'thanks', 'and that is all'])}".strip()


@pytest.mark.parametrize("is_punctuated", [False, True])
def test_no_digit_of_a_thousand_cards_and_phone_numbers_survives(is_punctuated):
    rng = random.Random(0)
    sentences = [dictated_sentence(rng) for _ in range(1000)]
    if is_punctuated:
        sentences = punctuate(sentences)
    number_words = {word for value in range(101) for word in words_of(value).split()} | {"oh", "double"}
    for sentence, redacted in zip(sentences, redact(sentences, types=CONTACTS), strict=True):
        left = [word for word in re.findall(r"\w+", redacted.lower()) if word in number_words or word.isdigit()]
        assert not left, sentence
