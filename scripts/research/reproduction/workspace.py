"""The folder of what runs make for each other: corpora, vectors, stored encoder output and truecasers."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from hf_truecase.corpora.tagged import read_cased_lines
from hf_truecase.storage.reading import read_json_object, read_lines
from hf_truecase.training.passages import split_sentences
from hf_truecase.training.truecaser.data import tokenise
from hf_truecase.training.truecaser.entity_corpus import CorpusArguments, prepare_corpus

from .experiments import BIASED, LARGE_WIKI, RecipeRun, Run, Schedule, TruecaserRun
from .frozen import EncoderStore
from .sources import Sources
from .vectors import VectorArguments, export_vectors

# The entity-biased corpus is dealt out in runs of lines, so that few documents lie in two splits.
_BLOCK_LINES, _HELD_OUT_EVERY = 100, 200
_BRACKETED = re.compile(r" ?\([^()]*\)")
_QUOTED = re.compile(r'["“]([^"“”]*)["”]')


def _as_in_wiki(path: str) -> Iterator[str]:
    """Wiki has a tokenised sentence on each line, with a treebank's quotation marks and nothing in brackets."""
    for paragraph in filter(str.strip, read_lines(path)):
        for sentence in split_sentences(_BRACKETED.sub("", paragraph), "en"):
            yield _QUOTED.sub(r"``\1''", tokenise(sentence).replace("’", "'"))


@dataclass
class Workspace:
    """`is_smoke` cuts every run to a few steps."""

    folder: Path
    sources: Sources
    recipes: Path
    is_smoke: bool = False
    device: str = "cpu"

    def path(self, name: str, *made_from: Any) -> Path:
        """The name has a digest of what the file is made from, so that other data never meets an old file."""
        digest = hashlib.sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()[:8]
        return self.folder / f"{digest}-{name}"

    def settings(self, run: Run) -> dict[str, Any]:
        if not isinstance(run, RecipeRun):
            return run.settings()
        handles = {"open_handles": True} if run.opens_handles else {}
        return read_json_object(str(self.recipes / run.recipe)) | handles | {"seed": run.seed}

    def schedule(self, settings: dict[str, Any]) -> Schedule:
        return Schedule(**settings["schedule"] | ({"max_rounds": 1} if self.is_smoke else {}))

    def _once(self, path: Path, make: Callable[[str], object]) -> str:
        with FileLock(f"{path}.lock"):
            if not path.exists():
                make(str(path))
        return str(path)

    def truecaser(self, run: TruecaserRun) -> Path:
        return self.path(run.name, run.settings(), self.sources.digest(run.corpora[0]))

    def cased_lines(self, corpus: str, split: str) -> list[str]:
        if corpus == LARGE_WIKI:
            files = self.sources.files("wikipedia") if split == "train" else []
            return [*self.cased_lines("wiki", split), *(line for path in files for line in _as_in_wiki(path))]
        if corpus != BIASED:
            return [
                line for path in self.sources.files(corpus, split) for line in read_cased_lines(path) if line.strip()
            ]
        path = self._once(
            self.path("biased.txt", self.sources.digest("raw_text")),
            lambda path: prepare_corpus(CorpusArguments(self.sources.files("raw_text"), path)),
        )
        held_out = {1: "dev", 2: "test"}
        lines = enumerate(read_lines(path))
        return [line for at, line in lines if held_out.get(at // _BLOCK_LINES % _HELD_OUT_EVERY, "train") == split]

    def static_vectors(self, corpora: Sequence[str], size: int) -> str:
        encoder, files = self.sources.uncased_encoder, [path for name in corpora for path in self.sources.files(name)]
        path = self.path("vectors.txt", encoder, size, list(map(self.sources.digest, corpora)))
        return self._once(path, lambda path: export_vectors(VectorArguments(path, encoder, size, files)))

    def encoder_store(self, encoder: str, layers: Sequence[int]) -> EncoderStore:
        return EncoderStore(encoder, layers, self.path("states.sqlite", encoder, layers), self.device)
