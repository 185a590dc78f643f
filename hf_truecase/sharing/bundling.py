"""Making a trained model one of the bundled ones."""

from dataclasses import MISSING, dataclass
from pathlib import Path

from ..bundled import BUNDLED, pretrained
from ..inference.exporting import export
from ..models.checkpoint_files import CARD_FILE, DATA_FILES, files_matching
from ..scripting import option
from .cards import CARDS_FOLDER, read_card_facts, write_card
from .publishing import set_auto_map


@dataclass
class BundlingArguments:
    name: str = option(MISSING, "The bundled model to replace.", choices=list(BUNDLED))
    model: str = option(MISSING, "The folder of the trained model.")


def bundle(arguments: BundlingArguments) -> None:
    """The package holds the code already, so the checkpoint does not. Its card is scored on the default back end."""
    facts, folder = read_card_facts(str(CARDS_FOLDER / f"{arguments.name}.json")), Path(pretrained(arguments.name))
    print(export(arguments.model, folder))
    for file in {*folder.iterdir()} - {*files_matching(folder, DATA_FILES)} | {folder / CARD_FILE}:
        file.unlink(missing_ok=True)
    for name in ("config.json", "tokenizer_config.json"):
        set_auto_map(folder / name, None)
    write_card(arguments.name, CARDS_FOLDER / f"{arguments.name}.md", facts)
