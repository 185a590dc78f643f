"""Passwords, API keys and other strings that look random."""

import re
from collections.abc import Iterator

from ...text.finds import ID, Find

_SECRET_LABEL = (
    r"pass(?:word|phrase|wd)|pwd|secret|api[ _-]?key|(?:secret|access|private|licen[cs]e|product)[ _-]?key|token|bearer"
    r"|swift(?: code)?|bic"
)
_LABELLED_SECRET = re.compile(
    rf"(?i)(?<![^\W_])(?P<label>{_SECRET_LABEL})[\"'*]{{0,2}}(?P<link> ?[:=]>? ?| (?:is|was):? | )[*\s]{{0,3}}"
    r"""(?:["'`](?P<quoted>[^"'`\r\n]{1,200})["'`]|(?P<bare>[^\s"'`<>]{2,500}?)(?=[.,;)]*(?:[\s"'`<>]|$)|&\w+=))"""
)
# What is said of a password, in place of it.
_NOT_A_SECRET = re.compile(
    r"(?i)not|no|the|an|my|your|his|her|too|so|very|still|now|also|just|always|never|in|on|at|for|to|that|this|what|being"
    r"|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|long|short|same|different|old|new|fine|ok|okay|good|bad|safe"
    r"|secure|empty|blank|lost|gone|reset|set|sent|stolen|case|null|none|true|false|\w+(?:ed|ing|ly)|isn|wasn"
)
_SURE_SECRET = re.compile(
    r"""(?x)
    (?<![^\W_]) (?:
        (?i:[spr]k[-_](?:live|test|proj|ant)|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi|sk)  # A service's key.
        [-_] (?=[\w-]{0,80}(?:\d|[a-z][A-Z])) [\w-]{12,}+
        | (?:AKIA|ASIA|akia) [A-Za-z\d]{16} | AIza[\w-]{30,}+  # Amazon's and Google's.
        | eyJ[\w-]{8,}+ (?:\.[\w-]++){1,4}  # A JSON Web Token.
    )
    | (?i:(?<=PRIVATE[ ]KEY-----)) \s*+ (?P<key>[A-Za-z\d+/=\s]++)
    | (?<=;base64,) [A-Za-z\d+/=]++  # An embedded file, which may hold anything.
    | (?<=://) [^\s:/@]{1,100} : [^\s/@]{1,200} (?=@)  # A user and a password in a link.
    | (?<![\w:-]) [\dA-Fa-f]{2} ([:-]) (?:[\dA-Fa-f]{2}\2){4} [\dA-Fa-f]{2} (?![\w:-])  # A MAC address.
    """
)
_RANDOM_STRING = re.compile(
    r"(?<![A-Za-z\d+/])[A-Za-z\d+/]{40,}+={0,2}|(?<![A-Za-z\d])(?:[\dA-Fa-f]{8}(?:-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}|[A-Za-z\d]{20,}+)"
)


def _labelled_secrets(text: str) -> Iterator[Find]:
    for match in _LABELLED_SECRET.finditer(text):
        group = "quoted" if match["quoted"] else "bare"
        value, link = match[group], match["link"].strip()
        is_password = match["label"].lower().startswith(("pass", "pwd"))
        is_code = len(value) >= 6 and bool(re.search(r"\d", value) and re.search(r"[^\W\d]", value))
        if match["label"].lower().startswith(("swift", "bic")):
            is_secret = bool(re.fullmatch(r"[A-Za-z]{6}\w\w(?:\w{3})?", value) and (link or value.isupper() or is_code))
        elif link[:1] in (":", "="):
            is_secret = is_password or is_code or len(value) >= 16
        else:
            is_secret = is_code or bool(is_password and link)
        if is_secret and not (group == "bare" and _NOT_A_SECRET.fullmatch(value)):
            yield Find(*match.span(group), ID)


def _looks_random(token: str) -> bool:
    if len(token) > 40 and token.count("/") * 12 > len(token):  # A path.
        return False
    changes = len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", token))
    return changes >= 4 or (changes >= 2 and len(re.findall(r"[a-z][A-Z]", token)) * 6 >= len(token))


def secrets(text: str) -> Iterator[Find]:
    """Keys, tokens and passwords, by their shape or by their label."""
    for match in _SURE_SECRET.finditer(text):
        start, end = match.span("key" if match["key"] else 0)
        yield Find(start, start + len(text[start:end].rstrip()), ID)
    yield from _labelled_secrets(text)
    for match in _RANDOM_STRING.finditer(text):
        if "-" in match[0] or _looks_random(match[0]):
            yield Find(*match.span(), ID, is_sure=False)
        elif "/" in match[0]:
            for part in _RANDOM_STRING.finditer(match[0].replace("/", " ")):
                if _looks_random(part[0]):
                    yield Find(match.start() + part.start(), match.start() + part.end(), ID, is_sure=False)
