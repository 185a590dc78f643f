"""The truecaser: upper or lower case, for every character."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import TokenClassifierOutput

from .case_counts import LEVELS_PER_DOUBLING, WORD_CLASSES
from .configuration_truecaser import TruecaserConfig
from .featurisers import CASELESS, LOWER_HINT, PAD_ID, UPPER_HINT, WORD_FEATURES
from .layers import IGNORED, BiLSTM, Dropout, gather_rows, initialise
from .modeling_base import ShareableModel
from .phrase_counts import LEVELS, PATTERNS, PHRASE_LENGTHS
from .tokenization_truecaser import TruecaserTokenizer

_HEAD_WIDTH = 7  # Reaches back from the D of McDonald to the space before the word.
_HINT_LOGIT = 4.0
LOG_SHARE_SCALE = 3
_IMPOSSIBLE = -30.0
_USAGE = """\
from transformers import AutoModel, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=True)
model = AutoModel.from_pretrained(name, trust_remote_code=True)
text = "omar flew to new york."
capitals = model(**tokenizer(text, return_tensors="pt")).logits[0].argmax(-1)
print("".join(char.upper() if capital else char for char, capital in zip(text, capitals)))
"""


class CharEncoder(nn.Module):
    """The papers' model: a BiLSTM over characters, spaces included."""

    def __init__(self, config: TruecaserConfig) -> None:
        super().__init__()
        self.characters = nn.Embedding(config.vocab_size, config.char_embedding_size)
        self.lstm = BiLSTM(config.char_embedding_size, config.hidden_size, config.num_hidden_layers, config.dropout)
        self.classifier = nn.Linear(2 * config.hidden_size, 2)

    def forward(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        return self.classifier(self.lstm(self.characters(input_ids), mask))


def _count_features(levels: Tensor) -> Tensor:
    """Each count's size, share and log share, from `levels` [counts, batch, words]."""
    doublings = levels / LEVELS_PER_DOUBLING
    smoothed = 2**doublings - 0.9
    shares = smoothed / smoothed.sum(0)
    return torch.cat([doublings / 5, shares * 2, shares.log() / LOG_SHARE_SCALE])


def _phrase_features(codes: Tensor) -> Tensor:
    """Of the phrases that end at each word, and of those that start there. Padding reads as an unknown phrase."""
    starting = [
        nn.functional.pad(codes[row], (0, length - 1))[:, length - 1 :] for row, length in enumerate(PHRASE_LENGTHS)
    ]
    codes = torch.cat([codes, torch.stack(starting)]).unsqueeze(1)
    shifted = (codes / codes.new_tensor([[[LEVELS**pattern]] for pattern in range(PATTERNS)])).floor()
    levels = shifted - LEVELS * (shifted / LEVELS).floor()
    return torch.cat([levels / 6, 2 * levels / (levels.sum(1, keepdim=True) + 1)], dim=1).flatten(0, 1)


class WordEncoder(nn.Module):
    """A BiLSTM scores each word as lower, Title, UPPER or mixed case, and a small CNN spells the mixed ones."""

    def __init__(self, config: TruecaserConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.pieces = nn.Embedding(config.piece_vocab_size, config.piece_embedding_size)
        phrases = len(PHRASE_LENGTHS) if config.reads_phrases else 0
        self.row_size = WORD_FEATURES + phrases
        count_size = 3 * WORD_CLASSES + 4 * PATTERNS * phrases
        self.projection = nn.Linear(2 * config.piece_embedding_size + 1 + count_size, size)
        self.dropout = Dropout(config.dropout)
        self.lstm = BiLSTM(size, size, config.num_hidden_layers, config.dropout)
        self.classifier = nn.Linear(3 * size + count_size, WORD_CLASSES)
        self.characters = nn.Embedding(config.vocab_size, config.char_embedding_size)
        self.convolution = nn.Conv1d(config.char_embedding_size, config.head_size, _HEAD_WIDTH, padding="same")
        self.speller = nn.Linear(config.head_size, 1)

    def forward(
        self, input_ids: Tensor, mask: Tensor, word_index: Tensor, case_hints: Tensor, word_features: Tensor
    ) -> Tensor:
        # A batch without any word is still one column wide.
        words = nn.functional.pad(word_features, (0, -word_features.size(1) % self.row_size))
        words = words.view(words.size(0), -1, self.row_size)
        classes = gather_rows(self.classify_words(words), (word_index - 1).clamp(min=0))
        small, title, capitals, mixed = classes.unbind(-1)
        spelling = self.spell(input_ids, mask, case_hints)
        is_first = word_index != nn.functional.pad(word_index, (1, 0))[:, :-1]
        # A character's probability of each case is the sum over the word classes that give it that case.
        as_lower = small + title * ~is_first + mixed * torch.sigmoid(-spelling)
        as_upper = capitals + title * is_first + mixed * torch.sigmoid(spelling)
        logits = (torch.stack([as_lower, as_upper], dim=-1) + 1e-12).log()
        return torch.where((case_hints == CASELESS).unsqueeze(-1), logits.new_tensor([0.0, _IMPOSSIBLE]), logits)

    def classify_words(self, words: Tensor) -> Tensor:
        """The probability of each class, from features [batch, words, row size]."""
        pieces = self.pieces(words[..., :2]).flatten(2)
        # ONNX Runtime is slow at sums over a last axis of only four, so each feature gets a plane of its own.
        planes = words.float().permute(2, 0, 1)
        counts = _count_features(planes[3:WORD_FEATURES])
        if self.row_size > WORD_FEATURES:
            counts = torch.cat([counts, _phrase_features(planes[WORD_FEATURES:])])
        counts = counts.permute(1, 2, 0).to(pieces.dtype)
        inputs = torch.cat([self.dropout(pieces), words[..., 2:3].to(pieces.dtype), counts], dim=-1)
        inputs = nn.functional.gelu(self.projection(inputs))
        states = self.lstm(inputs, words[..., 0] != PAD_ID)
        return self.classifier(torch.cat([states, inputs, counts], dim=-1)).float().softmax(-1)

    def spell(self, input_ids: Tensor, mask: Tensor, case_hints: Tensor) -> Tensor:
        """Each character's logit of being a capital, should its word be mixed."""
        characters = self.characters(input_ids) * mask.unsqueeze(-1)
        guess = self.speller(self.convolution(characters.transpose(1, 2)).relu().transpose(1, 2)).squeeze(-1).float()
        hinted = (case_hints == UPPER_HINT).float() - (case_hints == LOWER_HINT).float()
        return torch.where(hinted == 0, guess, _HINT_LOGIT * hinted)


class TruecaserForCharClassification(ShareableModel):
    """The truecaser, which gives logits [batch, characters, 2] for L (lower, or without case) and U (upper).

    Args:
        config: Its settings.

    Example:
        `AutoModelForTokenClassification.from_pretrained(hf_truecase.pretrained("truecaser-en"))` loads one.
    """

    config: TruecaserConfig
    config_class = TruecaserConfig
    own_tokenizer_class = TruecaserTokenizer
    usage = _USAGE
    base_model_prefix = "truecaser"
    accepts_loss_kwargs = True
    _supports_sdpa = True  # It has no attention, but must not stop a tagger around it from using SDPA.

    def __init__(self, config: TruecaserConfig) -> None:
        super().__init__(config)
        self.encoder = WordEncoder(config) if config.encoder_type == "word" else CharEncoder(config)
        self.gradient_checkpointing = False
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        initialise(module)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.characters

    def resize_token_embeddings(self, new_num_tokens: int | None = None, *args: Any, **kwargs: Any) -> Any:
        if new_num_tokens not in (None, self.config.vocab_size):
            raise ValueError("a truecaser has one token for each character, so it takes no added tokens")
        return self.get_input_embeddings()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        word_index: Tensor | None = None,
        case_hints: Tensor | None = None,
        word_features: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        **kwargs: Any,
    ) -> TokenClassifierOutput:
        """`labels` holds 0 for L, 1 for U and -100 for characters that the loss skips."""
        mask = torch.ones_like(input_ids, dtype=torch.bool) if attention_mask is None else attention_mask.bool()
        encoder: Any = self.encoder
        if self.gradient_checkpointing and self.training:
            encoder = partial(self._gradient_checkpointing_func, encoder)
        if self.config.encoder_type == "char":
            logits = encoder(input_ids, mask)
        elif word_index is None or case_hints is None or word_features is None:
            raise ValueError("the word encoder needs every field that its tokenizer returns")
        else:
            logits = encoder(input_ids, mask, word_index, case_hints, word_features)
        loss: Any = None
        if labels is not None:
            total = nn.functional.cross_entropy(logits.float().flatten(0, 1), labels.flatten(), reduction="sum")
            count = (labels != IGNORED).sum() if num_items_in_batch is None else torch.as_tensor(num_items_in_batch)
            loss = total / count.clamp(min=1)
        return TokenClassifierOutput(loss=loss, logits=logits)


TruecaserForCharClassification.register_for_auto_class("AutoModel")
