"""The casing of names, addresses and titles. Every word has a capital, so only the exceptions need deciding."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex

from ...models.case_counts import LOWER_WORD, MIXED_WORD, TITLE_WORD, UPPER_WORD, CaseCounts, word_class
from ...models.letter_case import lower, upper
from ...text.casings import copy_case, title
from ...text.edits import Edit, apply_edits
from .postal import REGIONS, SHORT_WORDS

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+(?:['’]\p{L}[\p{L}\p{M}]*+)*+")
_ROMAN = regex.compile(r"x{0,3}(?:ix|iv|v?i{0,3})")
_NUMERAL_NAMES = ("xi", "vi")
_ORDINAL = regex.compile(r"\d+(?:st|nd|rd|th)")
_ORDINAL_OR_DECADE = regex.compile(rf"{_ORDINAL.pattern}|\d+['’]?s")
_UK_POSTCODE = regex.compile(r"[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}")
_QUANTITY = regex.compile(r"\d+(?:mg|mcg|ml|kg|oz|lbs?|ft|mm|cm|km|pk|pcs?|ct|x\d+)")
_UNITS = {unit.lower(): unit for unit in ("Hz", "kHz", "MHz", "GHz", "mAh", "kW", "kWh", "Mbps", "Gbps", "dB")}
_VOWEL = regex.compile(r"[aeiouy]|[^\x00-\x7f]")
_ELISION = regex.compile(r"([odl]['’])(\p{L}{3,}.*)")
# How many levels of counts the capitals must lead by. A level is half a doubling.
_ACRONYM_LEAD, _PERSONAL_LEAD = 2, 8


def _spellings(words: str) -> dict[str, str]:
    return {word.lower(): word for word in words.split()}


_LINKS = _spellings("of and the for at in on to by")
_MINOR_WORDS = _LINKS | _spellings("a an as but or nor via vs per with from into")
_PARTICLES = _spellings("de del della dei degli der den da das di do dos du van von zu ter y ibn bin bint al el")
_SECOND_PARTICLES = _spellings("la las los le")
# Beside these Vietnamese and Chinese family names, a word such as `Van` or `Di` is a name of its own.
_ASIAN_FAMILIES = _spellings(
    "nguyen tran le pham hoang huynh phan vu vo dang bui ngo duong dinh truong ly wang li zhang liu chen yang huang "
    "zhao wu zhou xu lin"
)
_ASIAN_SYLLABLES = _spellings("van do di du da bin y")
_VIETNAMESE_SYLLABLE = regex.compile(
    r"(?:ngh?|[cgknpt]h|gi|qu|tr|[bcdghklmnrstvx])?(?:[aeiouy]|a[iouy]|eo|i[aeu]|ieu|o[aei]|oai|u[aioy]|uoi|u?ye)"
    r"(?:ch|ng|nh|[cmnpt])?"
)
_PLACE_LINKS = _spellings("of and the on upon under next at by in de del du des")
_HYPHENED_PLACE_LINKS = _spellings("super cum sub with over le la les en sur aux y")
_FRENCH_PLACES = _spellings("rue place chemin boulevard côte cote coeur cœur val")
_ABBREVIATIONS = _spellings(
    "Mr Mrs Ms Dr Jr Sr St Mt Ft Lt Sgt Cpl Ng Ltd Mfg Bldg Blvd Rd Ln Ct Pl Cv Trl Sq Fl Flr Rm Ctr Hts Pt Spc Trlr "
    "Lk Ck Crk Cl Gdns Pk Svcs Mgmt Dpt Brg Tpk Xing Stn Wm Jct Frk Grv Mtn Rdg Spg Spgs Vlg Crt Grn Vs Bros"
)
_SUFFIXES = _spellings("MD PhD DDS DMD DVM CPA RN JD MBA OBE MBE CBE QC KC LLC LLP LP PLC PLLC GmbH KG")
# These are surnames too, so they count only at the end of a longer name.
_LAST_SUFFIXES = _spellings("AG SA NV BV AB NA SE ASA")
_POSTAL = _spellings("NE NW SE SW PO GPO PMB RR APO FPO DPO BFPO PSC CMR RMB RSD HC US USA UK FM CR")
_STREET_KINDS = _spellings("st street ave avenue rd road dr drive ln lane blvd way ct court pl place pkwy hwy box")


class _Words(NamedTuple):
    """`gaps` has what stands before each word, and last what ends the text."""

    words: list[str]
    gaps: list[str]
    counts: CaseCounts

    def is_inner(self, index: int) -> bool:
        """Whether it has words on both sides, and opens no part of its own."""
        is_between = 0 < index < len(self.words) - 1 and self.gaps[index + 1][:1] in (" ", "-")
        return is_between and not set(self.gaps[index]) & set(":;.!?(—–\n")

    def is_initial(self, index: int) -> bool:
        """A letter beside a stop or an ampersand, or the two letters of `AT&T`."""
        size, around = len(self.words[index]), (self.gaps[index], self.gaps[index + 1])
        return (size == 2 and "&" in around) or (size == 1 and not {".", "&"}.isdisjoint("".join(around)))

    def is_care_of(self, index: int) -> bool:
        """Whether it is a letter of `c/o`."""
        for first in (index - 1, index):
            if first >= 0 and self.words[first : first + 2] == ["c", "o"] and self.gaps[first + 1] == "/":
                return True
        return False

    def joins_number(self, index: int) -> bool:
        """Whether a hyphen ties it to a number on either side."""
        for gap, neighbour in ((self.gaps[index], index - 1), (self.gaps[index + 1], index + 1)):
            if gap == "-" and 0 <= neighbour < len(self.words) and self.words[neighbour].isdigit():
                return True
        return False

    def spell(self, index: int, acronym_lead: int) -> str:
        return _spell(self.words[index], self.counts, acronym_lead)


def _spell(word: str, counts: CaseCounts, acronym_lead: int) -> str:
    """With a capital, and with any others that it is known to have."""
    word = unicodedata.normalize("NFC", word)
    elided = _ELISION.fullmatch(word)
    if elided:
        return upper(elided[1]) + _spell(elided[2], counts, _PERSONAL_LEAD)
    stem, *ending = regex.split(r"(['’].*)", word, maxsplit=1)
    if ending and ending[0][1:] == "s":
        return _spell(stem, counts, acronym_lead) + ending[0]
    if ending:
        return title(stem) + ending[0]
    if _ORDINAL_OR_DECADE.fullmatch(word) or word in _ABBREVIATIONS:
        return _ABBREVIATIONS.get(word, word)
    if word.startswith("mc") and len(word) > 4 and word.isalpha():
        return "Mc" + title(word[2:])
    levels = counts.levels_of(word)
    plain = max(levels[LOWER_WORD], levels[TITLE_WORD])
    if levels[MIXED_WORD] > max(plain, levels[UPPER_WORD]):
        known = counts.mixed_spellings[word]
        # A term such as `sAPP` is no spelling of a surname, but a brand such as `eBay` keeps its own.
        if acronym_lead == _PERSONAL_LEAD and known[0].islower() and known[1:].isupper():
            return title(word)
        return known
    is_acronym = levels[UPPER_WORD] >= plain + acronym_lead and len(word) < 7
    if is_acronym or not word.isalpha() or not _VOWEL.search(word):
        return upper(word)
    return title(word)


def _suffix(text: _Words, index: int) -> str | None:
    word, words = text.words[index], text.words
    if word not in _LAST_SUFFIXES or index < len(words) - 1:
        return _SUFFIXES.get(word)
    if "," in "".join(text.gaps[1:index]):
        return None  # After a family name and its comma come given names.
    if word == "na" and not any(other.endswith("bank") or other == "trust" for other in words):
        return None  # A bank's legal form, and anyone else's name.
    if word == "asa" and "," in text.gaps[index]:
        return None  # A first name.
    return _LAST_SUFFIXES[word]


def _is_particle(text: _Words, index: int) -> bool:
    word, words = text.words[index], text.words
    if word in _SECOND_PARTICLES:
        return words[index - 1] == "de"
    if word not in _PARTICLES or "," in text.gaps[index]:  # After a comma comes the first name.
        return False
    if word in _ASIAN_SYLLABLES and (words[0] in _ASIAN_FAMILIES or words[-1] in _ASIAN_FAMILIES):
        return False
    if word == "van" and all(map(_VIETNAMESE_SYLLABLE.fullmatch, words)):  # There it is the commonest middle name.
        return False
    if word == "y":  # It joins two surnames. After a first name alone it is an initial.
        return index > 1 or "," in "".join(text.gaps)
    return word not in ("al", "el") or text.gaps[index + 1] == "-"


def _name_word(text: _Words, index: int) -> str:
    word, words = text.words[index], text.words
    if text.is_initial(index) or (index > 1 and _ROMAN.fullmatch(word) and word not in _NUMERAL_NAMES):
        return upper(word)
    suffix = _suffix(text, index)
    if suffix and index > 0:
        return suffix
    if text.is_inner(index) and (word in _LINKS or _is_particle(text, index)):
        return word
    # Up to three words that are mostly names may well be a person's, and few of those are acronyms.
    others = (text.counts.levels_of(other) for other in words[:4] if other != word)
    is_person = len(words) < 4 and not any(levels[LOWER_WORD] > levels[TITLE_WORD] for levels in others)
    is_person |= len(words) < 4 and "," in text.gaps[1]  # A family name comes first.
    is_company = words[-1] in ("inc", "corp", "ltd", "llc", "plc", "co", "corporation")
    if is_company or not is_person:
        return text.spell(index, _ACRONYM_LEAD)
    return title(word) if word in _NUMERAL_NAMES else text.spell(index, _PERSONAL_LEAD)


def _is_region(text: _Words, index: int) -> bool:
    """A state or province stands before a postcode, or at the end. There, `Ct` after a street's name is its kind."""
    words, following = text.words, text.words[index + 1 : index + 3]
    if upper(words[index]) not in REGIONS:
        return False
    if following and following[0] not in ("usa", "us", "canada", "australia"):
        return bool(regex.fullmatch(r"\d{4,5}|\d{9}|[a-z]\d[a-z](?:\d[a-z]\d)?", following[0])) and index > 0
    has_street = not words[0][0].isdigit() or not _STREET_KINDS.keys().isdisjoint(words[:index])
    return words[index] not in ("ct", "mt") or "," in text.gaps[index] or has_street


def _address_word(text: _Words, index: int) -> str:
    word = text.words[index]
    ends_postcode = index > 0 and _UK_POSTCODE.fullmatch(f"{text.words[index - 1]} {word}")  # `4ST` is no ordinal.
    if ends_postcode or _is_region(text, index) or word in _POSTAL:
        return upper(word)
    if regex.search(r"\d", word):  # A postcode or a unit, whatever else the counts know it as.
        if _ORDINAL.fullmatch(word):
            return word
        return upper(word) if word.isalnum() else title(word)
    if text.is_care_of(index):
        return word
    if len(word) == 2 and text.joins_number(index) and word not in _ABBREVIATIONS:  # A route or a room.
        return upper(word)
    if word in SHORT_WORDS:
        return title(word)
    opens_name = "," in text.gaps[index] or (text.words[index - 1][0].isdigit() and word != "and")
    is_link = word in _PLACE_LINKS or (word in _SECOND_PARTICLES and text.words[index - 1] == "de")
    is_link |= word in _HYPHENED_PLACE_LINKS and text.gaps[index] == text.gaps[index + 1] == "-"
    if is_link and text.is_inner(index) and not opens_name:
        return word
    if word[:2] in ("d'", "d’") and index and (text.gaps[index] == "-" or text.words[index - 1] in _FRENCH_PLACES):
        return word[:2] + title(word[2:])
    spelled = text.spell(index, _PERSONAL_LEAD)
    # A place is no acronym, unless it cannot be said.
    if spelled.isupper() and word.isalpha() and _VOWEL.search(word) and not _ROMAN.fullmatch(word):
        return title(word)
    return spelled


def _title_word(text: _Words, index: int) -> str:
    word = text.words[index]
    if (
        word in _MINOR_WORDS
        and text.is_inner(index)
        and not text.is_initial(index)
        and (word != "a" or text.gaps[index] == " ")
    ):
        return word
    if _QUANTITY.fullmatch(word) or (word == "vs" and 0 < index < len(text.words) - 1):
        return word
    if text.is_initial(index):
        return upper(word)
    unit = _UNITS.get(word.lstrip("0123456789"))
    if unit:
        return word[: -len(unit)] + unit
    if _ROMAN.fullmatch(word) and word != "xi":
        return upper(word)
    return text.spell(index, _ACRONYM_LEAD)


_STYLES: dict[str, Callable[[_Words, int], str]] = {"name": _name_word, "address": _address_word, "title": _title_word}


def apply_style(text: str, style: str, counts: CaseCounts) -> str:
    """Each line is a name, an address or a title of its own. `counts` know the acronyms and the mixed spellings."""
    lines = []
    for line in lower(text).splitlines(keepends=True):
        matches = list(_WORD.finditer(line))
        words = _Words([match[0] for match in matches], _WORD.split(line), counts)
        edits = []
        for index, match in enumerate(matches):
            spelling = _STYLES[style](words, index)
            edits.append(Edit(match.start(), match.end(), copy_case(spelling, match[0])))
        lines.append(apply_edits(line, edits))
    return "".join(lines)


def with_acronyms(styled: str, as_prose: str) -> str:
    """Add the acronyms and mixed spellings that a model found by their context, such as `US` beside `us`."""
    edits = []
    for match in _WORD.finditer(styled):
        read = as_prose[match.start() : match.end()]
        if word_class(match[0]) == TITLE_WORD and word_class(read) in (UPPER_WORD, MIXED_WORD):
            edits.append(Edit(match.start(), match.end(), read))
    return apply_edits(styled, edits)
