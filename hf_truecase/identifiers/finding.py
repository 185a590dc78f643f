"""All that the rules find in a text: identifiers, dates, street addresses, and the names that a label announces."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ..languages.lexicon import Lexicon
from ..text.escapes import unescape
from ..text.finds import CARD, EMAIL, ID, PERSON, PHONE, Find, merge_finds, outside
from .accounts import accounts
from .addresses import addresses
from .codes import codes, short_numbers
from .dates import dates, is_timestamp
from .digit_runs import DigitRuns
from .emails import email_addresses
from .labelled import address_starts, announced_values, value_finds
from .labels import Holds, label_kind, label_words
from .people import spelled_words
from .secrets import secrets

# Spreadsheets store a long whole number so: `4.155550192E9`.
_WITH_EXPONENT = re.compile(r"\s*\d\.\d{5,18}[eE]\+?\d\d?\s*")


def _spans(finds: Sequence[Find]) -> list[tuple[int, int]]:
    return [(find.start, find.end) for find in merge_finds(finds)]


def _spelled_names(text: str, lexicon: Lexicon) -> Iterator[Find]:
    for span, word, is_announced in spelled_words(text):
        if is_announced:
            yield Find(*span, PERSON, is_sure=not lexicon.is_common(word))


def _in_running_text(text: str, lexicon: Lexicon, hides_unlabelled: bool) -> list[Find]:
    full_dates = list(dates(text))
    reader = DigitRuns(text, _spans(full_dates))
    runs = reader.runs()
    long_numbers = [find for run in runs for find in reader.long_numbers(run)]
    by_form = [*email_addresses(text), *accounts(text)]
    announced = list(announced_values(text, lexicon))
    # A phone number or a date after an address is no part of it.
    apart = _spans([*full_dates, *(find for find in (*by_form, *long_numbers) if find.type != ID)])
    streets = outside(addresses(text, lexicon, list(address_starts(text))), apart, text)
    exact = [find for find in long_numbers if find.type != ID]
    # A label chooses the type, but the form of a phone or card number says where it ends.
    beyond = outside([find for find in announced if find.type in (PHONE, CARD)], _spans(exact), text)
    announced = [find for find in announced if find.type not in (PHONE, CARD)]
    beyond = [find for find in beyond if not any(abs(find.start - own.end) < 4 for own in exact)]
    finds = [*streets, *by_form, *announced, *_spelled_names(text, lexicon), *secrets(text), *exact, *beyond]
    finds += [*full_dates, *long_numbers]
    if hides_unlabelled:
        taken = _spans(long_numbers)
        for run in runs:
            finds += outside(short_numbers(text, run), taken, text)
        finds += outside(codes(text), _spans(full_dates), text)
    return finds


def find_identifiers(text: str, lexicon: Lexicon, label: str = "", hides_unlabelled: bool = True) -> list[Find]:
    """Find what is to be redacted by rule. Where two finds overlap, the first is the better reading.

    Args:
        text: Running text, in which `NEW_TURN` separates the turns of a conversation, or a single value.
        lexicon: Tells everyday English words from names.
        label: The header, key or other label that the text stands under.
        hides_unlabelled: Whether short numbers and codes count without a label. They do not in markup and scripts.
    """
    kind = label_kind(label)
    if _WITH_EXPONENT.fullmatch(text) and Decimal(text) == Decimal(text).to_integral():
        finds = find_identifiers(str(int(Decimal(text))), lexicon, label, hides_unlabelled)
        return [find.moved((0, len(text))) for find in finds[:1]]
    is_by_program = label or not hides_unlabelled or " " not in text
    if is_by_program and kind is not Holds.BIRTH_DATE and is_timestamp(text):
        return []
    plain = unescape(text)
    words = label_words(label)
    prefix = f"{words}: " if words and kind not in (Holds.ANY_NAME, Holds.SPEAKER) and len(words) < 40 else ""
    finds = []
    for find in _in_running_text(prefix + plain.text, lexicon, hides_unlabelled):
        start, end = max(find.start - len(prefix), 0), find.end - len(prefix)
        if start < end:
            finds.append(find.moved((start, end)))
    if kind:
        own = value_finds(plain.text, kind, lexicon)
        # An e-mail address stays one, whatever its column is called.
        is_exact = kind in (Holds.PHONE, Holds.CARD) or any(find.type == EMAIL for find in finds)
        finds = [*finds, *own] if is_exact else [*own, *finds]
    return [find.moved(plain.original_span(find.start, find.end)) for find in finds]
