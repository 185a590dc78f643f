"""Tiny local models and data."""

import string
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from hf_truecase import TruecaserConfig, TruecaserForCharClassification, TruecaserTokenizer
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.models.featurisers import RESERVED_IDS, TruecaserFeaturiser
from hf_truecase.models.words import split_words
from hf_truecase.scripting import parse_arguments
from hf_truecase.training.punctuator.arguments import PunctuatorArguments
from hf_truecase.training.punctuator.noise import Noise
from hf_truecase.training.runs import SavingArguments
from hf_truecase.training.tagger.arguments import TaggerDataArguments, TaggerModelArguments
from hf_truecase.training.tagger.building import build_tagger
from hf_truecase.training.tagger.run import build_trainer
from hf_truecase.training.truecaser.building import TruecaserArguments
from hf_truecase.training.truecaser.data import TextNoise
from hf_truecase.training.truecaser.run import train_truecaser

ROOT = Path(__file__).parent.parent
LABELS = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]
CHARACTERS = string.ascii_letters + string.digits + " .,-'"
PEOPLE = ["Anna Berg", "Omar", "Li Wei", "McDonald"]
PLACES = ["Oslo", "New York", "Lima", "NASA"]
# Each token with its POS tag and its entity tag.
SENTENCES = [
    [
        *((word, "PROPN", "I-PER" if index else "B-PER") for index, word in enumerate(person.split())),
        (verb, "VERB", "O"),
        ("to", "ADP", "O"),
        *((word, "PROPN", "I-LOC" if index else "B-LOC") for index, word in enumerate(place.split())),
        (".", "PUNCT", "O"),
    ]
    for person in PEOPLE
    for place in PLACES
    for verb in ("flew", "went")
]
TEXTS = [" ".join(token for token, *_ in sentence) for sentence in SENTENCES]
CONLL = "".join("".join("\t".join(row) + "\n" for row in sentence) + "\n" for sentence in SENTENCES)
WORDS = sorted({word for text in TEXTS for word in text.split()})
QUIET = ["--use_cpu", "true", "--disable_tqdm", "true", "--report_to", "none", "--logging_strategy", "no"]
TRUECASER_ARGUMENTS = TruecaserArguments, TextNoise, SavingArguments, transformers.TrainingArguments
PUNCTUATOR_ARGUMENTS = PunctuatorArguments, Noise, SavingArguments, transformers.TrainingArguments
TAGGER_ARGUMENTS = TaggerDataArguments, TaggerModelArguments, SavingArguments, transformers.TrainingArguments
_SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}


def python(*arguments, **options):
    """Runs Python in a new process, and fails if that does."""
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, cwd=ROOT, **options)
    assert done.returncode == 0, done.stderr
    return done


def flags(**options):
    values = {name: value if isinstance(value, list) else [value] for name, value in options.items()}
    return [item for name, items in values.items() for item in (f"--{name}", *map(str, items))]


def run_truecaser(**options):
    sizes = {"hidden_size": 24, "piece_embedding_size": 8, "char_embedding_size": 16, "save_strategy": "no"}
    return train_truecaser(*parse_arguments(TRUECASER_ARGUMENTS, [*QUIET, *flags(**sizes | options)]))


def _encoder_tokenizer(family):
    if family == "roberta":
        trained = ByteLevelBPETokenizer()
        special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        trained.train_from_iterator(TEXTS, vocab_size=270, special_tokens=special, show_progress=False)
        vocabulary = trained.get_vocab()
        merges = [(piece[0], piece[1]) for piece in sorted(vocabulary) if len(piece) == 2]
        return transformers.RobertaTokenizer(vocab=vocabulary, merges=merges)
    if family == "xlm-roberta":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", *CHARACTERS.replace(" ", ""), "▁to", "▁Oslo"]
        return transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    letters = CHARACTERS.replace(" ", "")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    vocabulary = dict.fromkeys([*pieces, "flew", "went", "to", "Oslo", "oslo"])
    return transformers.BertTokenizer(
        vocab={piece: index for index, piece in enumerate(vocabulary)}, do_lower_case=family == "bert"
    )


class Models:
    """Makes each on first use, and gives its path. Weights are random unless the name says that they are trained."""

    def __init__(self, folder):
        self.folder = folder
        self.conll = folder / "train.conll"
        self.conll.write_text(CONLL)
        self.text = folder / "train.txt"
        self.text.write_text("\n\n".join(TEXTS) + "\n")
        self.vectors = folder / "vectors.txt"
        rows = torch.randn(len(WORDS), 6, generator=torch.Generator().manual_seed(0)).tolist()
        lines = (f"{word.lower()} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, rows, strict=True))
        self.vectors.write_text("".join(lines))
        for name in ("encoder", "truecaser", "tagger", "stock_tagger", "trained_tagger", "punctuator"):
            setattr(self, name, cache(getattr(self, name)))

    def _save(self, name, *parts):
        for part in parts:
            part.save_pretrained(self.folder / name)
        return str(self.folder / name)

    def encoder(self, family="bert"):
        """`family` is bert, bert-cased, roberta or xlm-roberta. Each reads 48 positions."""
        torch.manual_seed(0)
        tokenizer = _encoder_tokenizer(family)
        config = transformers.AutoConfig.for_model(
            family.removesuffix("-cased"), vocab_size=len(tokenizer), max_position_embeddings=48, **_SIZES
        )
        return self._save(family, transformers.AutoModel.from_config(config), tokenizer)

    def truecaser(self, kind="word"):
        torch.manual_seed(0)
        counts = CaseCounts.from_spellings(Counter(word for text in TEXTS for word in split_words(text)))
        pieces = [word.lower() for word in WORDS] if kind == "word" else None
        config = TruecaserConfig(
            encoder_type=kind,
            vocab_size=RESERVED_IDS + len(CHARACTERS),
            piece_vocab_size=RESERVED_IDS + len(WORDS),
            **dict.fromkeys(("hidden_size", "char_embedding_size", "piece_embedding_size"), 8),
        )
        tokenizer = TruecaserTokenizer.from_featuriser(TruecaserFeaturiser(CHARACTERS, pieces, counts))
        return self._save(f"truecaser-{kind}", TruecaserForCharClassification(config), tokenizer)

    def tagger(self, family="bert", kind="word"):
        arguments = TaggerModelArguments(
            encoder=self.encoder(family), truecaser=self.truecaser(kind), lstm_hidden_size=8, char_filters=8
        )
        torch.manual_seed(1)
        model, tokenizer = build_tagger(arguments, LABELS, CHARACTERS, lowercase=False)
        # Large weights, so that the best path is varied and is not each word's own best tag.
        with torch.no_grad():
            model.classifier.weight.mul_(6)
            for parameter in model.crf.parameters():
                parameter.normal_()
        return self._save(f"tagger-{family}-{kind}", model, tokenizer)

    def stock_tagger(self, family="bert-cased"):
        encoder = self.encoder(family)
        torch.manual_seed(2)
        model = transformers.AutoModelForTokenClassification.from_pretrained(encoder, id2label=dict(enumerate(LABELS)))
        return self._save(f"stock-{family}", model, transformers.AutoTokenizer.from_pretrained(encoder))

    def punctuator(self, labels=("O", "COMMA", "PERIOD", "QUESTION"), bias=None):
        """As another library would make it. It puts marks anywhere, or with `bias` that label everywhere."""
        torch.manual_seed(3)
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            self.encoder(), id2label=dict(enumerate(labels))
        )
        if bias is not None:
            model.classifier.bias.data[labels.index(bias)] = 20
        name = f"punctuator-{len(list(self.folder.iterdir()))}"
        return self._save(name, model, transformers.AutoTokenizer.from_pretrained(self.encoder()))

    def tagger_arguments(self, output, **options):
        settings = {"train_files": self.conll, "encoder": self.encoder(), "output_dir": output, "save_strategy": "no"}
        if not options.get("stock_model"):
            settings |= {"truecaser": self.truecaser(), "lstm_hidden_size": 8, "char_filters": 8}
        chosen = {name: value for name, value in (settings | options).items() if value is not None}
        return parse_arguments(TAGGER_ARGUMENTS, [*QUIET, *flags(**chosen)])

    def trainer(self, output, **options):
        data, model, _, training = self.tagger_arguments(output, **options)
        return build_trainer(data, model, training)

    def trained_tagger(self, **options):
        """One that has learned `SENTENCES`."""
        output = "-".join(["trained", *(f"{name}-{Path(str(value)).name}" for name, value in options.items())])
        trainer, _ = self.trainer(self.folder / output, **{"learning_rate": 0.02, "max_steps": 60} | options)
        trainer.train()
        return self._save(output, trainer.model, trainer.processing_class)
