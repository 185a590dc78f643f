"""Replace names and identifiers with their types, such as [PER], throughout a file."""

from argparse import ArgumentParser, Namespace

from ..documents.conversion import Conversion
from ..tasks.options import RedactOptions
from .files import add_file_options, convert_files
from .flags import task_options


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, RedactOptions)


def run(options: Namespace) -> int:
    # Here, to keep their libraries out of every command's start-up.
    from ..documents.redacting import Redacting
    from ..tasks.redaction.redactor import Redactor

    def load() -> Conversion:
        redactor = Redactor.from_options(task_options(options, RedactOptions))
        return Redacting(redactor.start_file, redactor.check_language)

    return convert_files(options, load)
