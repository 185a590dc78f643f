"""Passwords, API keys and other strings that look random."""

import re
from collections.abc import Iterator

from ..text.finds import ID, Find

_SECRET_LABEL = (
    r"pass(?:word|phrase|wd)|pwd|secret|api[ _-]?key|(?:secret|access|private|licen[cs]e|product)[ _-]?key|token|bearer"
    r"|swift(?: code)?|bic"
)
_LABELLED_SECRET = re.compile(
    rf"(?i)(?<![^\W_])(?P<label>{_SECRET_LABEL})[\"'*]{{0,2}}(?P<link> ?[:=]>? ?| (?:is|was):? | )[*\s]{{0,3}}"
    r"""(?:["'`](?P<quoted>[^"'`\r\n]{1,200})["'`]|(?P<bare>[^\s"'`<>]{2,500}?)(?=[.,;)]*(?:[\s"'`<>]|$)|&\w+=))"""
)
# What is said of a password, in place of it.
NOT_A_SECRET = re.compile(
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
    | (?<=://) [^\s:/@]{0,100} : [^\s/]{1,200} (?=@)  # A password in a link, with or without its user.
    | (?<![\w:-]) [\dA-Fa-f]{2} ([:-]) (?:[\dA-Fa-f]{2}\2){4} [\dA-Fa-f]{2} (?![\w:-])  # A MAC address.
    """
)
_VALUE = r"""(?:"(?P<double>[^"\r\n]{1,500})"|'(?P<single>[^'\r\n]{1,500})'|(?P<bare>(?![$<{-])[^\s"'`<>&;]{1,500}))"""
_SECRET_NAME = r"pass(?:word|wd|phrase|code)?|pwd?|secret|token|auth|credentials?|(?:api|access|secret|private)[_-]?key"
_IN_COMMANDS = [
    re.compile(pattern)
    for pattern in (
        rf"(?i)(?<![^\W_])(?:pg|db|my|ssh)?(?:{_SECRET_NAME})(?:_\w{{1,20}})?={_VALUE}",  # `SMTP_PASS=x`
        rf"(?i)(?<=\w_)(?:{_SECRET_NAME}|key) ?[:=] ?{_VALUE}",  # `db_pass: x`
        rf"(?i)(?<!\S)--?(?:\w{{1,20}}-){{0,3}}(?:{_SECRET_NAME}|user(?:name)?)[ =]{_VALUE}",  # `--password x`
        rf"(?<!\S)-u ?(?=\S+:\S){_VALUE}",  # `curl -u name:x`
        rf"\b(?:mysql\w*|mariadb)\b[^\r\n]{{0,200}}? -p{_VALUE}",
        rf"\b(?:sshpass|docker login|mongo\w*|redis-cli)\b[^\r\n]{{0,200}}? -[pa] ?{_VALUE}",
        rf"(?i)\bauthorization[\"']?[:=] ?[\"']?(?:basic|bearer|token|digest|ntlm) {_VALUE}",
        r"\bBasic (?P<bare>(?=\w*[a-z][A-Z\d])[A-Za-z\d+/]{8,}={0,2})",
    )
]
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
        if is_secret and not (group == "bare" and NOT_A_SECRET.fullmatch(value)):
            yield Find(*match.span(group), ID)


def _looks_random(token: str) -> bool:
    if len(token) > 40 and token.count("/") * 12 > len(token):  # A path.
        return False
    changes = len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", token))
    return changes >= 4 or (changes >= 2 and len(re.findall(r"[a-z][A-Z]", token)) * 6 >= len(token))


def secrets(text: str) -> Iterator[Find]:
    """Find keys, tokens and passwords, by their shape or by the label, variable or flag before them."""
    for match in _SURE_SECRET.finditer(text):
        start, end = match.span("key" if match["key"] else 0)
        yield Find(start, start + len(text[start:end].rstrip()), ID)
    for pattern in _IN_COMMANDS:
        for match in pattern.finditer(text):
            if match[str(match.lastgroup)].lower() not in ("true", "false", "null", "none", "0", "1"):
                yield Find(*match.span(str(match.lastgroup)), ID)
    yield from _labelled_secrets(text)
    for match in _RANDOM_STRING.finditer(text):
        if "-" in match[0] or _looks_random(match[0]):
            yield Find(*match.span(), ID, is_sure=False)
        elif "/" in match[0]:
            for part in _RANDOM_STRING.finditer(match[0].replace("/", " ")):
                if _looks_random(part[0]):
                    yield Find(match.start() + part.start(), match.start() + part.end(), ID, is_sure=False)
