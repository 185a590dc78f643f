"""The end of a run: the model's card, and its upload."""

import glob
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from transformers import TrainingArguments

from ..evaluation.models import Evaluation
from ..formats.sentences import Sentence
from ..models.checkpoint_files import CARD_FILE
from ..models.uploading import require_token
from ..sharing.cards import DataCredit, read_card_facts, write_card
from ..sharing.publishing import publish
from .teacher import SHARD_NAME

logger = logging.getLogger(__name__)


def _credit(source: str, task: str) -> DataCredit:
    """What can be told from a file's name. Its folder is left out, as the card may be shared."""
    files = glob.glob(source)
    if task == "truecase":
        return DataCredit(Path(source).name, labels="The text's own case")
    if any(Path(file).name.startswith(SHARD_NAME) for file in files):
        return DataCredit(Path(source).name, labels="Model-labelled")
    return DataCredit(Path(source).name if files else source)


class Handover:
    """Made before the `Trainer`, so that a fault in the card's facts or a missing token shows before the long wait."""

    def __init__(self, training: TrainingArguments, card_facts: str | None, task: str, sources: Iterable[str]) -> None:
        self.training, self.task = training, task
        self.facts = read_card_facts(card_facts)
        self.facts.data = self.facts.data or [_credit(source, task) for source in dict.fromkeys(sources)]
        # The Trainer's own upload would add a pickle and another card, and would stop a run that has no token.
        self.uploads, training.push_to_hub = training.push_to_hub, False
        try:
            if self.uploads:
                require_token(training.hub_token)
        except OSError as error:
            logger.warning("The model will be trained and saved, but its upload will fail: %s", error)

    def finish(self, held_out: Mapping[str, Sequence[Sentence]]) -> None:
        training, folder = self.training, str(self.training.output_dir)
        if not training.should_save:
            return
        evaluation = Evaluation(self.task, backend="torch", device=str(training.device))
        write_card(str(Path(folder).resolve()), Path(folder, CARD_FILE), self.facts, held_out, evaluation)
        if self.uploads:
            options = {"token": training.hub_token, "private": training.hub_private_repo}
            publish(
                folder, training.hub_model_id or Path(folder).resolve().name, revision=training.hub_revision, **options
            )
