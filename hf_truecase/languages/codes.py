"""Languages' codes and names."""

import re
from functools import lru_cache

from ..errors import InputError

ENGLISH = "en"
SEVERAL_LANGUAGES = "mul"  # As in ISO 639-2.
# The languages that XLM-R was trained on and that are written with spaces and with capitals. Armenian is left out,
# since its full stop is a sign of its own and its question mark stands within a word.
_XLM_R_CODES = """
    af az be bg bs ca cs cy da de el en eo es et eu fi fr fy ga gd gl ha hr hu id is it jv kk ku ky la lt lv mg mk mn ms
    nb nl nn no om pl pt ro ru sh sk sl so sq sr su sv sw tl tr uk uz vi xh
"""
XLM_R_LANGUAGES = tuple(_XLM_R_CODES.split())

_NAMES = """
    af Afrikaans, am Amharic, ar Arabic, az Azerbaijani, be Belarusian, bg Bulgarian, bn Bengali, bs Bosnian,
    ca Catalan, cs Czech, cy Welsh, da Danish, de German, el Greek, en English, eo Esperanto, es Spanish, et Estonian,
    eu Basque, fa Persian, fi Finnish, fr French, ga Irish, gl Galician, gu Gujarati, he Hebrew, hi Hindi, hr Croatian,
    hu Hungarian, hy Armenian, id Indonesian, is Icelandic, it Italian, ja Japanese, ka Georgian, kk Kazakh, km Khmer,
    kn Kannada, ko Korean, la Latin, lb Luxembourgish, lt Lithuanian, lv Latvian, mk Macedonian, ml Malayalam,
    mn Mongolian, mr Marathi, ms Malay, mt Maltese, my Burmese, ne Nepali, nl Dutch, nn Nynorsk, no Norwegian,
    pa Punjabi, pl Polish, pt Portuguese, ro Romanian, ru Russian, sh Serbo-Croatian, si Sinhala, sk Slovak,
    sl Slovenian, sq Albanian, sr Serbian, sv Swedish, sw Swahili, ta Tamil, te Telugu, th Thai, tl Tagalog, tr Turkish,
    uk Ukrainian, ur Urdu, uz Uzbek, vi Vietnamese, zh Chinese
"""
NAMES = dict(entry.split() for entry in _NAMES.split(","))
_BY_NAME = {name.lower(): code for code, name in NAMES.items()}


@lru_cache(maxsize=256)
def base_code(language: str) -> str:
    """`pt` for `pt`, `pt-BR`, `PT_br` or `Portuguese`."""
    typed = language.strip().lower()
    return _BY_NAME.get(typed) or re.split("[-_.]", typed)[0]


def checked_code(language: object) -> str | None:
    """The code for what a user gave as a language."""
    if language is None:
        return None
    if not (isinstance(language, str) and re.fullmatch("[a-z]{2,3}", base_code(language))):
        raise InputError(f"language must be a code such as en or pt-BR, not {language!r}")
    return base_code(language)


def is_english(language: str) -> bool:
    """True for codes such as `en` and `en-GB`."""
    return base_code(language) == ENGLISH


def name_of(code: str) -> str:
    """For a message."""
    return NAMES.get(code, f"the language {code}")
