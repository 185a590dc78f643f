"""Replace names and identifiers with their types, such as [PER], throughout a file."""

from argparse import ArgumentParser, Namespace

from ..documents.conversion import Conversion
from ..runtime.checkpoints import DEFAULT_TAGGER
from .files import add_file_options, convert_files
from .tag import add_terms_option


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, DEFAULT_TAGGER)
    add = parser.add_argument
    add("--types", metavar="A,B", help="(default: all of the model's, and EMAIL, PHONE, CARD and ID)")
    add_terms_option(parser)
    add("--keep", metavar="FILE", help="words and names that always stay, one on each line")
    add("--numbered", action="store_true", help="write [PER_1], with one number for each person in a document")


def run(options: Namespace) -> int:
    # Here, to keep their libraries out of every command's start-up.
    from ..documents.redacting import Redacting
    from ..tasks.redaction.redactor import Redactor

    def load() -> Conversion:
        names = "model", "types", "terms", "keep", "numbered", "backend", "device"
        redactor = Redactor.from_pretrained(**{name: getattr(options, name) for name in names})
        return Redacting(redactor.start_file)

    return convert_files(options, load)
