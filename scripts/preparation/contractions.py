"""Joining the Portuguese contractions that a treebank splits, so that `em o Porto` is spelled `no Porto` again."""

from hf_truecase.corpora.sentences import Sentence
from hf_truecase.text.tags import OUTSIDE, to_iob2

_ARTICLES = ("o", "a", "os", "as")
_PRONOUNS = ("um", "uma", "ele", "ela", "eles", "elas", "este", "esta", "esse", "essa", "isso", "isto", "aquele")
_JOINED = {("a", "o"): "ao", ("a", "os"): "aos", ("a", "a"): "à", ("a", "as"): "às"}
_JOINED |= {("por", article): f"pel{article}" for article in _ARTICLES}
for _preposition, _start in (("de", "d"), ("em", "n")):
    _JOINED |= {(_preposition, word): _start + word for word in (*_ARTICLES, *_PRONOUNS)}


def with_contractions(sentence: Sentence) -> Sentence:
    """Return the sentence in ordinary spelling. A pair is left apart if an entity starts or ends between its words."""
    tokens, tags = list[str](), list[str]()
    for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
        joined = _JOINED.get((tokens[-1].lower(), token)) if tokens else None
        if joined and (tag.startswith("I-") or tag == tags[-1] == OUTSIDE):
            tokens[-1] = joined.capitalize() if tokens[-1].istitle() else joined
        else:
            tokens.append(token)
            tags.append(tag)
    return Sentence(tokens, to_iob2(tags))
