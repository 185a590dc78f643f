"""Spoken numbers in digits: the grammar's own examples, what must stay, and random values in every style."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from hf_truecase.languages.en.numbers.grammar import RULES
from hf_truecase.languages.en.numbers.writing import may_separate_numbers, written_numbers
from hf_truecase.text.edits import apply_edits

DIGITS = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def written(text, **options):
    return apply_edits(text, written_numbers(text, **options).edits)


def said(value, to="cardinal"):
    return " ".join(re.findall(r"\w+", num2words(value, to=to)))


def spelled(digits):
    return " ".join(DIGITS[int(digit)] for digit in digits)


@pytest.mark.parametrize(("spoken", "expected"), [example for rule in RULES for example in rule.examples.items()])
def test_a_rules_example(spoken, expected):
    assert written(spoken) == expected


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("Twenty-Five cats, and FORTY dogs.", "25 cats, and 40 dogs."),
        ("two or three hundred", "200 or 300"),
        ("version one point two point three", "version 1.2.3"),
        ("between two hundred and six hundred trees", "between 200 and 600 trees"),
        ("in twenty twenty twenty twenty one", "in 2020 2021"),
        ("we had thirty. five left", "we had 30. five left"),
        ("a fifty fifty split", "a 50-50 split"),
        ("it fell point two five percent", "it fell 0.25%"),
        ("oh twelve came", "oh 12 came"),
        ("six percent of eleven", "6% of 11"),
        ("SPEAKER 2: see a.org/twenty-one at ten pm", "SPEAKER 2: see a.org/twenty-one at 10 pm"),
    ],
)
def test_numbers_in_their_context(spoken, expected):
    assert written(spoken) == expected


@pytest.mark.parametrize(
    "text",
    [
        "one of them took a second",
        "a few hundred and fifty more",
        "half a million came",
        "a quarter of a million",
        "at one point eleven players left",
        "as of march twenty six point two million had left",
        "number two thirteen point four percent is new",
        "they saw a point three percent rise",
        "one twelfth of it",
        "it costs four fifty",
        "twenty thirty minutes",
        "one two three go",
        "we hired twenty first year students",
        "it is 5 million or 12 percent",
        "3 five hundred gram bags",
        "twenty twenty's results",
        "you may first ask",
        "in his sixties",
        "oh no oh well",
    ],
)
def test_what_is_in_doubt_stays(text):
    assert written(text) == text


def test_a_break_parts_two_numbers():
    assert written("we had twenty one left", breaks={13}) == "we had 20 one left"
    assert may_separate_numbers("we had twenty one left", 13)
    assert not may_separate_numbers("twenty million", 6) and not may_separate_numbers("five five five two one two", 14)


def test_a_model_is_asked_only_where_the_rules_cannot_tell():
    asked = []

    def entity_type(start, end):
        asked.append((start, end))
        return "TIME"

    assert (
        written("it ended at four fifty or at six ten pm", entity_type=entity_type) == "it ended at 4:50 or at 6:10 pm"
    )
    assert asked == [(12, 22)]


@st.composite
def numbers_in_a_style(draw):
    value, small = draw(st.integers(10, 999_999)), draw(st.integers(1, 999))
    places, code = (
        draw(st.text("0123456789", min_size=1, max_size=3)),
        draw(st.text("0123456789", min_size=3, max_size=6)),
    )
    year, hour, minute = draw(st.integers(1901, 2099)), draw(st.integers(1, 12)), draw(st.integers(1, 59))
    phone, cents = str(draw(st.integers(2 * 10**9, 10**10 - 1))), draw(st.integers(1, 99))
    large, nth = draw(st.integers(1, 999)) * 10**6 + draw(st.integers(1, 999)) * 1000, draw(st.integers(10, 99))
    minutes = said(minute) if minute > 9 else spelled(f"0{minute}")
    suffix = num2words(nth, to="ordinal_num")
    styles = [
        (f"{said(value)} people", f"{value:,} people"),
        (f"{said(value).replace(' and ', ' ')} people", f"{value:,} people"),
        (f"{said(large)} people", f"{large:,} people"),
        (f"{said(small)} point {spelled(places)} percent", f"{small}.{places}%"),
        (f"{said(small)} billion dollars", f"${small} billion"),
        (f"{said(small)} dollars and {said(cents)} cents", f"${small}.{cents:02}"),
        (f"in {said(year, 'year')}", f"in {year}"),
        (f"on may {said(hour + 16)} {said(year, 'year')}", f"on may {hour + 16}, {year}"),
        (f"her {said(nth, 'ordinal')} year", f"her {suffix} year"),
        (f"at {said(hour)} {minutes} pm", f"at {hour}:{minute:02} pm"),
        (f"code {spelled(code)}", f"code {code}"),
        (f"call {spelled(phone)} or the number", f"call {phone[:3]}-{phone[3:6]}-{phone[6:]} or the number"),
        (f"from {said(nth)} to {said(nth + small)} people", f"from {nth} to {nth + small:,} people"),
    ]
    return draw(st.sampled_from(styles))


@settings(max_examples=600)
@given(numbers_in_a_style())
def test_random_values_are_read_back(pair):
    spoken, expected = pair
    assert written(f"so {spoken} then") == f"so {expected} then"


@given(
    st.lists(
        st.sampled_from(
            [*DIGITS, "twenty", "hundred", "million", "point", "and", "a", "to", "dollars", "first", "pm", "7"]
        ),
        max_size=9,
    )
)
@settings(max_examples=400)
def test_any_words_give_edits_that_do_not_overlap_and_keep_typed_digits(words):
    assert written(" ".join(words)).split().count("7") >= words.count("7")
