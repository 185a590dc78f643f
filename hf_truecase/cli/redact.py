"""Replace names and identifiers with their types, such as [PER], throughout a file."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack

from ..documents.conversion import Conversion
from ..storage.writing import atomic_write
from ..tasks.options import RedactOptions
from .files import add_file_options, convert_files
from .flags import task_options


def add_options(parser: ArgumentParser) -> None:
    add_file_options(parser, RedactOptions)
    group_by = "the field that holds a conversation's id (default: found by its name, such as call_id)"
    parser.add_argument("--group-by", metavar="FIELD", help=group_by)
    key = "also write each placeholder with the text that it replaced, to a file that only you can read"
    parser.add_argument("--key", metavar="FILE", help=key)


def run(options: Namespace) -> int:
    # Here, to keep their libraries out of every command's start-up.
    from ..documents.key_file import Replacement, key_bytes
    from ..documents.redacting import Redacting
    from ..tasks.redaction.redactor import Redactor

    with ExitStack() as stack:

        def load() -> Conversion:
            redactor = Redactor.from_options(task_options(options, RedactOptions))
            if not options.key:
                return Redacting(redactor.start_file, redactor.check_language)
            # It is opened first, so that no file is redacted in place if its key could not be written.
            key_file, replacements = stack.enter_context(atomic_write(options.key, private=True)), list[Replacement]()
            stack.callback(lambda: key_file.write(key_bytes(replacements, options.key)))
            return Redacting(redactor.start_file, redactor.check_language, replacements)

        return convert_files(options, load)
