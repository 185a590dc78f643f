"""A spaCy pipeline's scores on a tagged corpus."""

from collections.abc import Sequence
from contextlib import closing

from hf_truecase.corpora.sentences import Sentence
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import joined_spans
from hf_truecase.text.entities import iob2_tags
from hf_truecase.text.scores import set_scores
from hf_truecase.text.tags import mentions
from preparation.spacy_teacher import SpacyPipeline


def spacy_scores(python: str, name: str, sentences: Sequence[Sentence]) -> dict[str, float]:
    """On lower-cased text, over the types that the corpus marks."""
    with closing(SpacyPipeline(python, name)) as peer:
        found = peer.entities([lower(" ".join(sentence.tokens)) for sentence in sentences])
    gold = [set(mentions(sentence.tags)) for sentence in sentences]
    types = {mention.type for row in gold for mention in row}
    tags = (iob2_tags(joined_spans(sentence.tokens), own) for sentence, own in zip(sentences, found, strict=True))
    return set_scores(zip(({one for one in mentions(row) if one.type in types} for row in tags), gold, strict=True))
