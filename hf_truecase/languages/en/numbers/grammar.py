"""How spoken numbers are written. Each rule reads from one term on, and gives None if it does not fit.

A wrong value is far worse than a number left in words. So `written_numbers` leaves a run of numbers as it was said
unless the rules account for all of it.
"""

from collections.abc import Callable
from typing import NamedTuple

from .amounts import age, amount, rough_range
from .codes import code
from .dates import clock_time, day_of_month, ordinal, year
from .spelled import blood_pressure, dotted
from .utterance import Reading, Utterance


class Rule(NamedTuple):
    """A rule, with examples of what is said and how it is written."""

    read: Callable[[Utterance, int], Reading | None]
    examples: dict[str, str]


# The first that fits wins.
RULES = (
    Rule(dotted, {"release four dot twelve dot three": "release 4.12.3", "one ninety two dot zero": "192.0"}),
    Rule(blood_pressure, {"it was one twenty over eighty": "it was 120 over 80"}),
    Rule(age, {"a twenty one year old student": "a 21-year-old student"}),
    Rule(
        day_of_month,
        {"due april sixteen twenty nineteen": "due april 16, 2019", "in q three twenty twenty one": "in Q3 2021"},
    ),
    Rule(
        clock_time,
        {
            "by nine oh five am": "by 9:05 am",
            "till six p m": "till 6 p m",
            "the bus leaves at ten twenty": "the bus leaves at 10:20",
        },
    ),
    Rule(
        code,
        {
            "suite four eleven": "suite 411",
            "my pin is oh nine double four": "my pin is 0944",
            "call eight hundred five five five oh one nine nine": "call 800-555-0199",
        },
    ),
    Rule(
        year,
        {
            "since nineteen oh six": "since 1906",
            "in two thousand and eight": "in 2008",
            "the nineteen seventies": "the 1970s",
        },
    ),
    Rule(
        ordinal,
        {
            "his forty third goal": "his 43rd goal",
            "on july fourth": "on july 4th",
            "a ninety second pause": "a 90 second pause",
        },
    ),
    Rule(rough_range, {"maybe thirty forty percent": "maybe 30, 40%"}),
    Rule(
        amount,
        {
            "six thousand and two seats": "6,002 seats",
            "up two and a half percent": "up 2.5%",
            "zero point oh four": "0.04",
            "one point eight billion euros": "€1.8 billion",
            "nine dollars and five cents": "$9.05",
            "three million two hundred thousand": "3,200,000",
            "five to eight million dollars": "$5 to $8 million",
            "fifty to sixty thousand dollars": "$50,000 to $60,000",
            "between five hundred and six thousand": "between 500 and 6,000",
        },
    ),
)
