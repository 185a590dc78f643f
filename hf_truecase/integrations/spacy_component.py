"""The spaCy component `hf_truecase_ner`. spaCy finds it through an entry point, and nothing else imports it."""

import os
import shutil
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans, minibatch

from ..errors import InputError
from ..models.checkpoint_files import ADAPTER_FILES, DATA_FILES, copy_checkpoint
from ..runtime.checkpoints import BUNDLED, DEFAULT_TAGGER
from ..tasks.options import TagOptions
from ..tasks.tagger import Tagger
from ..text.entities import Entity
from ..text.finds import CONTACT_TYPES

_MODEL_FOLDER = "model"


def _set_entities(doc: Doc, entities: Iterable[Entity]) -> None:
    """Add entities to a document. Its own, as from an entity ruler, stay, and so do tokens that are blocked.

    An entity within a token takes the whole token.
    """
    taken = {token.i for token in doc if token.ent_iob_ in ("B", "I")}  # A blocked token is a `B` without a type.
    spans = []
    for entity in entities:
        span = doc.char_span(entity["start"], entity["end"], entity["entity_group"], alignment_mode="expand")
        if span and taken.isdisjoint(range(span.start, span.end)):
            span._.score = entity["score"]
            spans.append(span)
    spans = filter_spans(spans)
    for span in spans:
        taken.update(range(span.start, span.end))
    outside = [doc[token.i : token.i + 1] for token in doc if token.i not in taken]
    doc.set_ents(spans, outside=outside, default="unmodified")


class EntityRecognizer:
    """Sets `doc.ents` to what `hf_truecase.tag` finds. Its model is opened late, as `from_disk` may name it."""

    def __init__(self, model: str, **options: Any) -> None:
        self.model, self._options = model, options
        if not Span.has_extension("score"):
            Span.set_extension("score", default=None)

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types that the component can set."""
        try:
            own = self.tagger.types_found
        except InputError:  # spaCy asks while it loads a saved pipeline, before `from_disk` has named the model.
            return ()
        return tuple(sorted({*own, *(CONTACT_TYPES if self._options["contacts"] else ())}))

    @cached_property
    def tagger(self) -> Tagger:
        tagger = Tagger.from_options(TagOptions(model=self.model, **self._options))
        if not tagger.marks_spans:
            raise InputError(f"{self.model}: it marks no entities, so it cannot set doc.ents")
        return tagger

    def __call__(self, doc: Doc) -> Doc:
        _set_entities(doc, self.tagger(doc.text))
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc, entities in zip(batch, self.tagger([doc.text for doc in batch]), strict=True):
                _set_entities(doc, entities)
                yield doc

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """For `nlp.evaluate`."""
        return get_ner_prf(examples)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """A model from a folder is copied, so that the pipeline can be moved. Any other is named by the config."""
        folder = Path(path, _MODEL_FOLDER)
        Path(path).mkdir(parents=True, exist_ok=True)
        if folder.exists() and os.path.exists(self.model) and folder.samefile(self.model):
            return
        shutil.rmtree(folder, ignore_errors=True)  # An earlier save's model would be loaded in place of this one.
        if self.model not in BUNDLED and os.path.isdir(self.model):
            copy_checkpoint(Path(self.model), folder, (*DATA_FILES, *ADAPTER_FILES))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        if Path(path, _MODEL_FOLDER).is_dir():
            self.model = os.path.abspath(Path(path, _MODEL_FOLDER))
            vars(self).pop("tagger", None)
        return self


@Language.factory(
    "hf_truecase_ner",
    default_config={
        "model": DEFAULT_TAGGER,
        "accurate": False,
        "terms": {},
        "contacts": False,
        "language": None,
        "device": "cpu",
    },
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
)
def make_entity_recognizer(
    nlp: Language,
    name: str,
    model: str,
    accurate: bool,
    terms: dict[str, str],
    contacts: bool,
    language: str | None,
    device: str,
) -> EntityRecognizer:
    """Make the component, with the options of `hf_truecase.tag`."""
    return EntityRecognizer(model, accurate=accurate, terms=terms, contacts=contacts, language=language, device=device)
