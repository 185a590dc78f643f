"""Scores on tagged corpora that `evaluate` does not give: a spaCy pipeline's, and what redaction covers."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import MISSING, dataclass

from hf_truecase import Tagger
from hf_truecase.corpora.sentences import Selection, Sentence, split_documents
from hf_truecase.evaluation.scoring import read_sentences
from hf_truecase.models.letter_case import lower
from hf_truecase.models.words import joined_spans
from hf_truecase.scripting import option
from hf_truecase.tasks.redactor import Redactor
from hf_truecase.text.edits import Passage
from hf_truecase.text.entities import PEOPLE, iob2_tags
from hf_truecase.text.scores import set_scores
from hf_truecase.text.tags import OUTSIDE, mentions
from hf_truecase.training.corpus.spacy_teacher import SpacyPipeline


def spacy_scores(python: str, name: str, sentences: Sequence[Sentence]) -> dict[str, float]:
    """On lower-cased text, over the types that the corpus marks."""
    with closing(SpacyPipeline(python, name)) as peer:
        found = peer.entities([lower(" ".join(sentence.tokens)) for sentence in sentences])
    gold = [set(mentions(sentence.tags)) for sentence in sentences]
    types = {mention.type for row in gold for mention in row}
    tags = (iob2_tags(joined_spans(sentence.tokens), own) for sentence, own in zip(sentences, found, strict=True))
    return set_scores(zip(({one for one in mentions(row) if one.type in types} for row in tags), gold, strict=True))


@dataclass
class RedactionArguments:
    files: list[str] = option(MISSING, "NER corpora. They are lower-cased, and redacted a document at a time.")
    model: str = option("ner-en", "The tagger.")
    types: list[str] = option([], "The types to redact. Default: all.")
    by_sentence: bool = option(False, "Take each sentence for a document.")


def score_redaction(arguments: RedactionArguments) -> dict[str, float]:
    redactor = Redactor(Tagger.from_pretrained(arguments.model), arguments.types or None)
    corpus = read_sentences(arguments.files, Selection())
    documents = [[sentence] for sentence in corpus] if arguments.by_sentence else split_documents(corpus)
    words, replaced = Counter[str](), Counter[str]()
    for sentences in documents:
        passages, document = [Passage(lower(" ".join(sentence.tokens))) for sentence in sentences], redactor.document()
        document.read(passages)
        for sentence, edits in zip(sentences, document.edits(passages), strict=True):
            covered = {at for start, end, _ in edits for at in range(start, end)}
            for (start, _), token, tag in zip(
                joined_spans(sentence.tokens), sentence.tokens, sentence.tags, strict=True
            ):
                if letters := {at for at, char in enumerate(token, start) if char.isalnum()}:
                    kind = (
                        "people's names" if tag[2:] in PEOPLE else "no entity" if tag == OUTSIDE else "other entities"
                    )
                    words[kind] += 1
                    replaced[kind] += letters <= covered
    for kind, count in sorted(words.items()):
        print(f"Words of {kind}: {replaced[kind] / count:.1%} of {count:,} replaced")
    return {kind: replaced[kind] / count for kind, count in words.items()}
