"""The options of a tagger's training run."""

from dataclasses import dataclass

from ...errors import InputError
from ...models.configuration_bert_with_truecaser import CASE_VECTORS
from ...runtime.checkpoints import DEFAULT_TRUECASER
from ...scripting import option
from ...text.casings import CASINGS, LOWER_CASE, TEST_CASINGS


@dataclass
class TaggerDataArguments:
    """The data of a tagger's run, and its casing."""

    task: str = option("ner", "What the tags are.", choices=["ner", "pos"])
    train_files: list[str] = option([], "Tagged files or patterns. Name one twice to train on it twice as often.")
    validation_files: list[str] = option([], "Tagged files to choose a model by.")
    test_files: list[str] = option([], "Tagged files to score once, at the end.")
    language: str | None = option(None, "The text's language, such as en. Default: detected.")
    dataset_name: str | None = option(None, "A `datasets` name or folder, in place of the files.")
    dataset_config_name: str | None = option(None, "That data set's configuration.")
    streaming: bool = option(False, "Stream that data set's train split. Needs --max_steps.")
    text_column: str | None = option(None, "The tokens' field, or column number from 1. Default: detected.")
    tag_column: str | None = option(None, "The tags' field or column number; also upos or xpos. Default: detected.")
    labels: list[str] = option([], "All tags, in order: names tags stored as numbers, and saves a pass over a stream.")
    open_handles: bool = option(False, "Where a token `@name` is tagged O, mask the name from the loss.")
    swapped_types: list[str] = option([], "Add a copy of each sentence with other names of these types in it.")
    context_words: int = option(0, "Join each document's sentences into rows of about this many words.")

    scenario: str = option("cased", "What is done to the data's casing.", choices=list(TEST_CASINGS))
    casings: list[str] = option([LOWER_CASE], "The copies of `concat`, or the choices of `mixed`.", choices=CASINGS)
    ratio: float = option(0.5, "The share of sentences that `mixed` changes.")
    redraw_each_epoch: bool = option(False, "Draw `mixed` and random casing afresh in each epoch.")
    input_truecaser: str = option(DEFAULT_TRUECASER, "The truecaser of `truecase_test` and `truecase_all`.")

    def __post_init__(self) -> None:
        if bool(self.train_files) == bool(self.dataset_name):
            raise InputError("give either train_files or dataset_name")
        if self.streaming and not self.dataset_name:
            raise InputError("streaming needs dataset_name")
        for name in ("swapped_types", "open_handles"):
            if getattr(self, name) and self.task != "ner":
                raise InputError(f"{name} is for the task ner")
        if self.context_words < 0 or (self.context_words and self.dataset_name):
            raise InputError("context_words must not be negative, and needs files, which say where documents start")
        if self.swapped_types and self.streaming:
            raise InputError("swapped_types needs all the names at hand, so it cannot stream")


@dataclass
class TaggerModelArguments:
    """The parts of the tagger that is trained."""

    init_from: str | None = option(None, "Fine-tune this tagger. It may gain types, and word or case vectors.")
    drop_unused_types: bool = option(False, "Drop those of its types that the files do not mark. Default: keep them.")
    encoder: str | None = option(None, "A BERT-family model that gives word vectors.")
    encoder_dropout: float | None = option(None, "Its dropout. 0 is quicker, and suits text that is seen only once.")
    freeze_encoder: bool = option(False, "Keep the encoder's weights as they are.")
    lora_rank: int = option(0, "Train a LoRA adapter of this rank, such as 16, and leave the encoder as it is.")
    frozen_layers: int | None = option(
        None, "Do not train the embeddings and this many of the lowest layers. Default for an adapter: a quarter."
    )
    stock_model: bool = option(False, "Train a stock AutoModelForTokenClassification, without our layers.")
    static_vectors: list[str] = option([], "GloVe, word2vec or fastText text files. Several are joined.")
    max_static_words: int | None = option(None, "Read this many vectors from each file.")
    drop_static_vectors: bool = option(False, "Drop those that init_from has.")
    freeze_static_vectors: bool = option(True, "Keep the static vectors as they are.")

    case_vectors: str | None = option(
        None, "Default: fixed; none for a stock model; its own for init_from.", choices=list(CASE_VECTORS)
    )
    truecaser: str = option(DEFAULT_TRUECASER, "The truecaser that `fixed` and `finetuned` start from.")
    truecaser_phrases: int | None = option(None, "Keep only this many of its phrase counts, for a smaller checkpoint.")
    truecaser_min_count: int = option(1, "Keep only its counts of words that were seen this often.")
    truecaser_loss_weight: float = option(1.0, "Weight of the truecaser's loss in `finetuned` and `scratch`.")

    char_embedding_size: int = option(16, "Size of the tagger's own character vectors.")
    char_filters: int = option(64, "Channels of the character CNN.")
    lstm_hidden_size: int = option(
        256, "Size of each direction of the BiLSTM. 0: none, and an encoder that tags already gives its own head."
    )
    lstm_layers: int = option(1, "Depth of that BiLSTM.")
    dropout: float = option(0.25, "Dropout before and after the BiLSTM.")
    head_learning_rate: float | None = option(None, "Learning rate of all but the encoder. Default: --learning_rate.")
    temperature: float = option(1.0, "Above 1, the trained model's scores are made less sure. Its tags stay the same.")
    start_share: float = option(0.0, "At the end, average the weights with the starting ones, which get this share.")
    tune_recall: bool = option(False, "At the end, shift the score of O to give the best F1 on validation data.")

    def __post_init__(self) -> None:
        if not self.init_from:
            self.case_vectors = self.case_vectors or ("none" if self.stock_model else "fixed")
        if self.temperature <= 0 or (self.stock_model and self.temperature != 1):
            raise InputError("temperature must be above 0, and 1 for a stock model")
        if self.tune_recall and self.stock_model:
            raise InputError("tune_recall needs the CRF, which a stock model lacks")
        if self.init_from and (self.encoder or self.stock_model):
            raise InputError("init_from brings its own encoder, and goes with neither encoder nor stock_model")
        if not (self.encoder or self.static_vectors or self.init_from):
            raise InputError("give an encoder, static_vectors, or both; or init_from")
        if self.stock_model and (self.static_vectors or self.case_vectors != "none"):
            raise InputError("a stock model takes an encoder, and neither static_vectors nor case_vectors")
