"""Labelling every file that has no tags yet, so that a run that was cut short resumes."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass
from fnmatch import fnmatchcase
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer

from hf_truecase.scripting import option
from hf_truecase.storage.writing import atomic_write

from ..encoder.corpus import Source, read_sources, tags_file
from ..encoder.heads import CLASSES, FOUR_TYPES
from ..encoder.model import additive_mask, compile_layers
from ..encoder.tags import by_character
from .conventions import joined_codes
from .int8 import quantise
from .spacy_model import Decoder
from .windows import NO_TOKEN, WINDOW_PIECES, Block, BlockReader, Windows

logger = logging.getLogger(__name__)


@dataclass
class LabellingArguments:
    text_dirs: list[str] = option(MISSING, "Folders of text, as `gather` writes them. The tags go beside the text.")
    spacy_model: str = option(MISSING, "As `import-spacy` writes it.")
    conll_model: str = option("dslim/bert-base-NER", "A cased BERT that marks PER, LOC, ORG and MISC.")
    conll_only: list[str] = option([], "Patterns of the sources that spaCy's model is not asked about.")
    spacy_only: list[str] = option([], "Patterns of those that the other model is not asked about.")
    int8: bool = option(False, "On a CPU, be quicker at the cost of a few of the entities' tags.")
    block_characters: int = option(1_200_000, "How much text is cut into windows at once.")
    batch_size: int = option(2000, "How many windows a model reads at once.")
    workers: int = option(12, "Processes that cut the text into pieces.")


class _Labellers:
    def __init__(self, arguments: LabellingArguments) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._dtype = torch.bfloat16 if self._device.type == "cuda" else torch.float32
        self._arguments = arguments
        self._conll = self._ready(AutoModelForTokenClassification.from_pretrained(arguments.conll_model))
        self._spacy = self._ready(AutoModel.from_pretrained(arguments.spacy_model, add_pooling_layer=False))
        self._decoder = Decoder(arguments.spacy_model, self._device)
        labels = [label for _, label in sorted(self._conll.config.id2label.items())]
        self._conll_tags = torch.tensor(list(map(CLASSES[FOUR_TYPES].index, labels)), device=self._device)

    def _ready(self, model: Any) -> Any:
        if self._device.type == "cuda":
            compile_layers(model, dynamic=True)
        elif self._arguments.int8:
            quantise(model.base_model.encoder)
        return model.to(self._device, self._dtype).eval()

    def _read_batch(self, model: Any, ids: Tensor) -> Tensor:
        """The padding that all of the windows have is not read."""
        width = int((ids != NO_TOKEN).sum(1).max())
        is_padding = ids[:, :width] == NO_TOKEN
        mask = additive_mask(is_padding[:, None, None], self._dtype)
        outputs = model(ids[:, :width].masked_fill(is_padding, model.config.pad_token_id), attention_mask=mask)[0]
        return functional.pad(outputs, (0, 0, 0, WINDOW_PIECES - width))

    def _read(self, model: Any, windows: Windows) -> tuple[Tensor, Tensor]:
        """The model's output for each piece, and that piece's token. Windows of like length are read together."""
        ids, tokens = (torch.from_numpy(values).to(self._device).long() for values in windows)
        order = (ids != NO_TOKEN).sum(1).argsort()
        outputs = [self._read_batch(model, batch) for batch in ids[order].split(self._arguments.batch_size)]
        return torch.cat(outputs)[order.argsort()], tokens

    def four_types(self, windows: Windows) -> np.ndarray:
        """A token's tag is that of its first piece."""
        logits, tokens = self._read(self._conll, windows)
        is_first = (tokens != NO_TOKEN) & (tokens != tokens.roll(1, 1))
        return self._conll_tags[logits.argmax(-1)[is_first]].cpu().numpy()

    def eighteen_types(self, windows: Windows, sizes: np.ndarray) -> np.ndarray:
        """A token's vector is the mean of its pieces'."""
        vectors, tokens = self._read(self._spacy, windows)
        owns = (tokens[:, None] == torch.arange(WINDOW_PIECES, device=self._device)[:, None]).float()
        means = owns @ self._decoder.reduce(vectors) / owns.sum(-1, keepdim=True).clamp(min=1)
        tags = self._decoder.decode(means[:, : sizes.max()]).cpu().numpy()
        return tags[np.arange(sizes.max()) < sizes[:, None]]

    @torch.no_grad()
    def codes(self, block: Block, source_name: str) -> np.ndarray:
        for_conll, for_spacy = block.readings
        four = eighteen = None
        if not _fits_any(source_name, self._arguments.conll_only):
            eighteen = self.eighteen_types(for_spacy, block.window_sizes)
        if eighteen is None or not _fits_any(source_name, self._arguments.spacy_only):
            four = self.four_types(for_conll)
        return joined_codes(four, eighteen, block.tokens)


def _fits_any(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _block_spans(text: str, characters: int) -> Iterator[tuple[int, int]]:
    """Each but the first starts at a line break, and none is blank."""
    start, last = 0, len(text.rstrip())
    while (end := text.find("\n", start + characters, last)) > 0:
        yield start, end
        start = end
    yield start, len(text)


class _Blocks(Dataset[Block]):
    def __init__(self, sources: Sequence[Source], reader: BlockReader, characters: int) -> None:
        self.spans = [(source, *span) for source in sources for span in _block_spans(source.text, characters)]
        self._reader = reader

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: int) -> Block:
        source, start, end = self.spans[index]
        return self._reader.read(source.text[start:end])


def label_text(arguments: LabellingArguments) -> None:
    """Tag the text with spaCy's en_core_web_trf and a model of CoNLL's four types."""
    sources, files = [], {}
    for folder in arguments.text_dirs:
        for source in read_sources(folder):
            if source.tags is None:
                sources.append(source)
                files[source.name] = tags_file(folder, source.name)
    names = arguments.conll_model, arguments.spacy_model
    reader = BlockReader([AutoTokenizer.from_pretrained(name).backend_tokenizer for name in names])
    blocks = _Blocks(sources, reader, arguments.block_characters)
    loader = iter(DataLoader(blocks, num_workers=arguments.workers, collate_fn=itemgetter(0)))
    labellers, parts = _Labellers(arguments), []
    for (source, start, end), block in zip(blocks.spans, loader, strict=True):
        parts.append(by_character(labellers.codes(block, source.name), block.tokens.starts, end - start))
        if end == len(source.text):
            with atomic_write(files[source.name]) as file:
                np.save(file, np.concatenate(parts))
            logger.info("%s: labelled", source.name)
            parts = []
