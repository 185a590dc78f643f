"""From a model's name and files to its report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..corpora.sentences import Selection, Sentence
from ..corpora.transcripts import read_transcripts
from ..errors import InputError
from ..languages.codes import ENGLISH, base_code
from ..languages.detection import detect_shared_language
from ..runtime.checkpoints import (
    DEFAULT_PUNCTUATOR,
    DEFAULT_TAGGER,
    DEFAULT_TRUECASER,
    MULTILINGUAL_TAGGER,
)
from ..runtime.identity import Kind, kind_of
from ..tasks.punctuator import Punctuator
from ..tasks.routing import bundled_punctuator
from ..tasks.tagger import Tagger
from ..tasks.truecaser import Truecaser
from ..text.casings import EVALUATED_CASINGS
from .punctuators import evaluate_punctuator
from .scoring import Scores, read_sentences
from .taggers import TypeRules, evaluate_tagger
from .truecasers import evaluate_truecaser

_ENGLISH_MODELS = {"truecase": DEFAULT_TRUECASER, "punctuation": DEFAULT_PUNCTUATOR}


@dataclass
class Evaluation:
    """The options of `hf-truecase evaluate`. Without a `task`, the model's own is taken."""

    task: str | None = None
    casings: Sequence[str] = EVALUATED_CASINGS
    columns: Selection = field(default_factory=Selection)
    rules: TypeRules = field(default_factory=TypeRules)
    robust: bool = False
    unpunctuated: bool = False
    backend: str | None = None
    device: str = "cpu"
    truecaser: str | None = None
    language: str | None = None
    accurate: bool = False

    def _running(self) -> dict[str, Any]:
        return {"accurate": self.accurate, "language": self.language, "backend": self.backend, "device": self.device}

    def _tagger(self, model: str | None) -> Tagger:
        truecaser = self.truecaser or DEFAULT_TRUECASER
        return Tagger.from_pretrained(model or DEFAULT_TAGGER, truecaser=truecaser, **self._running())

    def task_of(self, model: str | None) -> str:
        """The one that was asked for, or else the model's own."""
        if self.task:
            return self.task
        if model is None:
            return "truecase" if self.unpunctuated else "ner"
        kind = kind_of(model)
        if kind == Kind.TRUECASER:
            return "truecase"
        if kind == Kind.PUNCTUATOR:
            return "punctuation"
        return "ner" if self._tagger(model).marks_spans else "pos"

    def read(self, paths: Sequence[str], task: str) -> Sequence[Sentence]:
        if task == "punctuation":
            return [transcript for path in paths for transcript in read_transcripts(path)]
        return read_sentences(paths, replace(self.columns, task=None if task == "truecase" else task))

    def score(self, model: str | None, task: str, sentences: Sequence[Sentence]) -> Scores:
        """None is the bundled model for each text's language. Typed capitals are ignored, as they are the answers."""
        if task == "truecase":
            truecaser = Truecaser.from_pretrained(model, keep_case=False, **self._running())
            report = evaluate_truecaser(truecaser, sentences, self.casings, self.unpunctuated)
        elif self.unpunctuated:
            raise InputError("--unpunctuated is for the task truecase")
        elif task == "punctuation":
            punctuator = Punctuator.from_pretrained(model, truecaser=self.truecaser, keep_case=False, **self._running())
            report = evaluate_punctuator(punctuator.answers, sentences, self.casings)
        else:
            report = evaluate_tagger(self._tagger(model), sentences, task, self.rules, self.robust, self.casings)
        return {"model": model or self._bundled_name(task, sentences)} | report

    def _bundled_name(self, task: str, sentences: Sequence[Sentence]) -> str:
        found = self.language or detect_shared_language([" ".join(sentence.tokens) for sentence in sentences])
        language = base_code(found or ENGLISH)
        if task not in _ENGLISH_MODELS:
            return MULTILINGUAL_TAGGER if self.accurate and language != ENGLISH else DEFAULT_TAGGER
        return bundled_punctuator(language, self.accurate) or _ENGLISH_MODELS[task]

    def compare(self, models: Sequence[str | None], paths: Sequence[str]) -> list[Scores]:
        """All models are scored on the first one's task."""
        task = self.task_of(models[0])
        sentences = self.read(paths, task)
        return [self.score(model, task, sentences) for model in models]
