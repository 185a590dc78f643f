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
from torch.utils.data import DataLoader, Dataset
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer

from hf_truecase.scripting import option
from hf_truecase.storage.writing import atomic_write

from ..encoder.corpus import Source, read_sources, tags_file
from ..encoder.heads import CLASSES, FOUR_TYPES
from ..encoder.model import additive_mask, compile_layers
from ..encoder.tags import by_character
from .conventions import joined_codes
from .spacy_model import Decoder
from .windows import NO_TOKEN, WINDOW_PIECES, Block, BlockReader, Windows

logger = logging.getLogger(__name__)


@dataclass
class LabellingArguments:
    text_dirs: list[str] = option(MISSING, "Folders of text, as `gather` writes them. The tags go beside the text.")
    spacy_model: str = option(MISSING, "As `import-spacy` writes it.")
    conll_model: str = option("dslim/bert-base-NER", "A cased BERT that marks PER, LOC, ORG and MISC.")
    conll_only: list[str] = option([], "Patterns of the sources that spaCy's model is not asked about.")
    block_characters: int = option(1_200_000, "How much text is read at once. On a CPU, take about 10,000.")
    workers: int = option(12, "Processes that cut the text into pieces.")


class _Labellers:
    def __init__(self, arguments: LabellingArguments) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._dtype = torch.bfloat16 if self._device.type == "cuda" else torch.float32
        self._conll = self._ready(AutoModelForTokenClassification.from_pretrained(arguments.conll_model))
        self._spacy = self._ready(AutoModel.from_pretrained(arguments.spacy_model, add_pooling_layer=False))
        self._decoder = Decoder(arguments.spacy_model, self._device)
        labels = [label for _, label in sorted(self._conll.config.id2label.items())]
        self._conll_tags = torch.tensor(list(map(CLASSES[FOUR_TYPES].index, labels)), device=self._device)

    def _ready(self, model: Any) -> Any:
        if self._device.type == "cuda":
            compile_layers(model, dynamic=True)
        return model.to(self._device, self._dtype).eval()

    def _read(self, model: Any, windows: Windows) -> tuple[Tensor, Tensor]:
        """The model's output for each piece, and that piece's token."""
        ids, tokens = (torch.from_numpy(values).to(self._device).long() for values in windows)
        is_padding = ids == NO_TOKEN
        mask = additive_mask(is_padding[:, None, None], self._dtype)
        return model(ids.masked_fill(is_padding, model.config.pad_token_id), attention_mask=mask)[0], tokens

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
    def codes(self, block: Block, asks_spacy: bool) -> np.ndarray:
        for_conll, for_spacy = block.readings
        eighteen = self.eighteen_types(for_spacy, block.window_sizes) if asks_spacy else None
        return joined_codes(self.four_types(for_conll), eighteen, block.tokens)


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
        asks_spacy = not any(fnmatchcase(source.name, pattern) for pattern in arguments.conll_only)
        parts.append(by_character(labellers.codes(block, asks_spacy), block.tokens.starts, end - start))
        if end == len(source.text):
            with atomic_write(files[source.name]) as file:
                np.save(file, np.concatenate(parts))
            logger.info("%s: labelled", source.name)
            parts = []
