"""A lower-case vocabulary for the training text, with a vector for each piece from a multilingual model."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedTokenizerFast

from hf_truecase.scripting import option
from hf_truecase.storage.reading import read_json_object, read_lines

PIECE_VECTORS_FILE = "piece_vectors.npy"
_SPECIAL_TOKENS = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
_SPECIALS = list(_SPECIAL_TOKENS.values())
_WORD_START = "▁"
# With marks split off, a word has the same pieces whether or not a mark stands beside it. `l'` stays whole.
_WORD = r"[\p{L}\p{N}\p{M}]+(?:'(?=\p{L}))?|\S"
_VECTOR_SIZE = 256
_TABLE_SPREAD, _MATRIX_SPREAD = 0.3, 0.05


@dataclass
class VocabularyArguments:
    vectors: str = option(MISSING, "A model with XLM-R's vocabulary. Only its pieces and their vectors are used.")
    config: str = option(MISSING, "A JSON file with the new encoder's model_type and sizes.")
    text_dir: str = option(MISSING, "The training text.")
    output_dir: str = option(MISSING, "For the new encoder.")
    words: int = option(MISSING, "So many of the commonest words each get one piece.")
    pieces: int = option(MISSING, "So many of the model's own pieces are kept, to spell the other words.")


def uncased_tokenizer(scores: Mapping[str, float]) -> Tokenizer:
    """`scores` are the pieces' log probabilities, and start with the special tokens."""
    tokenizer = Tokenizer(models.Unigram(list(scores.items()), unk_id=_SPECIALS.index("<unk>")))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFKC(), normalizers.Lowercase(), normalizers.Replace("’", "'")]
    )
    words = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.Metaspace()])
    edges = [(token, _SPECIALS.index(token)) for token in ("<s>", "</s>")]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=edges)
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.add_special_tokens(_SPECIALS)
    return tokenizer


def _uncased_pieces(name: str) -> tuple[dict[str, float], torch.Tensor]:
    """Return each token's log probability and vector, which is the weighted mean of those of its casings."""
    cased = json.loads(AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str())["model"]["vocab"]
    table = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach()[: len(cased)]
    ids: defaultdict[str, int] = defaultdict(lambda: len(ids))
    owners = torch.tensor([ids[piece.lower()] for piece, _ in cased])
    probabilities = torch.tensor([score for _, score in cased], dtype=torch.float64).exp()
    totals = torch.zeros(len(ids), dtype=torch.float64).index_add(0, owners, probabilities)
    shares = (probabilities / totals[owners]).float()
    vectors = torch.zeros(len(ids), table.shape[1]).index_add(0, owners, table * shares[:, None])
    return dict(zip(ids, totals.log().tolist(), strict=True)), vectors


def _count_words(tokenizer: Tokenizer, text_dir: str) -> Counter[str]:
    """As the tokenizer splits them, each with the sign of a word's start."""
    written: Counter[str] = Counter()
    for path in sorted(Path(text_dir).glob("*.txt")):
        for line in read_lines(path):
            written.update(line.lower().split())
    words: Counter[str] = Counter()
    for text, count in written.items():
        for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(tokenizer.normalizer.normalize_str(text)):
            words[word] += count
    return words


def _is_basic(piece: str) -> bool:
    """One Latin letter or common sign. These are all kept, so that any word of the languages can be spelled."""
    character = piece.removeprefix(_WORD_START)
    return len(character) <= 1 and (character < "ɐ" or "‐" <= character <= "€")


def _choose_pieces(
    scores: Mapping[str, float], text_dir: str, word_count: int, piece_count: int
) -> dict[str, tuple[float, Sequence[str]]]:
    """Each with its score, and the model's own pieces that spell it."""
    tokenizer = uncased_tokenizer(scores)
    words = _count_words(tokenizer, text_dir)
    total = words.total()
    whole: dict[str, tuple[float, Sequence[str]]] = {}
    uses: Counter[str] = Counter()
    for word, count in words.most_common():
        spelling = [token.value for token in tokenizer.model.tokenize(word) if token.value in scores]
        if len(whole) < word_count and spelling:
            # It must beat its own spelling.
            whole[word] = max(math.log(count / total), sum(map(scores.__getitem__, spelling)) + 1), spelling
        else:
            uses.update(dict.fromkeys(spelling, count))
    commonest = [piece for piece, _ in uses.most_common() if piece not in whole][:piece_count]
    kept = [*_SPECIALS, *filter(_is_basic, scores), *commonest]
    return {piece: (scores[piece], [piece]) for piece in kept} | whole


def _principal_components(vectors: torch.Tensor, size: int) -> torch.Tensor:
    """The first `size`, scaled to a spread of 1 overall."""
    centred = vectors - vectors.mean(0)
    _, directions = torch.linalg.eigh(centred.T @ centred)
    components = centred @ directions.flip(1)[:, :size]
    return components / components.std()


def start_encoder(arguments: VocabularyArguments) -> None:
    """Make a small, untrained encoder with a vocabulary for the training text."""
    scores, table = _uncased_pieces(arguments.vectors)
    pieces = _choose_pieces(scores, arguments.text_dir, arguments.words, arguments.pieces)
    ids = {piece: index for index, piece in enumerate(scores)}
    means = [table[[ids[part] for part in spelling]].mean(0) for _, spelling in pieces.values()]
    vectors = _principal_components(torch.nn.functional.normalize(torch.stack(means)), _VECTOR_SIZE)

    start, pad, end, _ = range(len(_SPECIALS))
    config = AutoConfig.for_model(**read_json_object(arguments.config), vocab_size=len(pieces))
    config.update({"pad_token_id": pad, "cls_token_id": start, "bos_token_id": start})
    config.update({"sep_token_id": end, "eos_token_id": end})
    torch.manual_seed(0)
    model = AutoModel.from_config(config)
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            torch.nn.init.normal_(layer.weight, std=_MATRIX_SPREAD)
    first = vectors[:, : config.hidden_size]
    model.get_input_embeddings().weight.data = first * _TABLE_SPREAD / first.std()
    model.save_pretrained(arguments.output_dir)
    np.save(Path(arguments.output_dir, PIECE_VECTORS_FILE), vectors.numpy())
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=uncased_tokenizer({piece: round(score, 2) for piece, (score, _) in pieces.items()}),
        model_max_length=config.max_position_embeddings,
        model_input_names=["input_ids", "attention_mask"],
        **_SPECIAL_TOKENS,
    )
    tokenizer.save_pretrained(arguments.output_dir)
