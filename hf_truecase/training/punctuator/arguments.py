"""The options of a punctuator's training run."""

from dataclasses import MISSING, dataclass

from ...errors import InputError
from ...scripting import option
from ...text.marks import MARK_LABELS
from ..rows import check_quotas, matching_files


@dataclass
class PunctuatorArguments:
    """The data and the model of a punctuator's run."""

    train_files: list[str] = option(MISSING, "Punctuated text, with a paragraph or a speaker's turn on each line.")
    train_words: list[int] = option([], "Words to draw from each file, which may be more than it has. Default: all.")
    mix: list[str] = option([], "Draw from the files that fit a pattern more or less often, as in *news*=3.")
    validation_files: list[str] = option([], "Held-out text in the same form, to choose the model and fit its biases.")
    max_eval_samples: int | None = option(None, "Score this many rows of that text while training.")
    fitting_words: int = option(20_000, "Fit the biases and weights on this many words of each validation file.")
    timed_files: list[str] = option([], "Held-out words with punctuation and times, to fit the weight of pauses on.")
    encoder: str | None = option(
        None, "A BERT-family model, or a punctuator to fine-tune. Default: the bundled one for the language."
    )
    lora_rank: int = option(0, "Train a LoRA adapter of this rank, such as 16, and leave the encoder as it is.")
    frozen_layers: int | None = option(
        None, "Do not train the embeddings and this many of the lowest layers. Default for an adapter: a quarter."
    )
    language: str | None = option(None, "The text's language, such as en. Default: detected for each file.")
    max_length: int = option(128, "The subword tokens in a row.")
    dropout: float | None = option(None, "The encoder's dropout. 0 is quicker, and suits text that is seen only once.")
    muon: bool = option(False, "Train the weight matrices with Muon, which needs torch 2.9 or later.")
    mark_biases: list[float] = option([], "Add these to the scores of `,` `.` and `?` in use. Default: fitted.")

    def __post_init__(self) -> None:
        if not self.train_words:
            self.train_files = [path for name in self.train_files for path in matching_files(name) or [name]]
        check_quotas(self.train_words, self.train_files)
        if self.train_words and self.mix:
            raise InputError("give either train_words or mix, as each says how much of a file is read")
        if self.mark_biases and len(self.mark_biases) != len(MARK_LABELS) - 1:
            raise InputError("mark_biases needs three numbers: for a comma, a full stop and a question mark")
