"""The options of the `hf-truecase` command."""

import argparse
from typing import Any, NoReturn

from . import __version__
from .bundled import DEFAULT_TAGGER, DEFAULT_TRUECASER
from .text.casings import AS_WRITTEN, CASINGS

_MODEL_HELP = "a bundled name, a folder or a Hub id"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see --help\n")


def _score(text: str) -> float:
    if not 0 <= (score := float(text)) <= 1:
        raise argparse.ArgumentTypeError("must be between 0 and 1")
    return score


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise argparse.ArgumentTypeError("expected OLD=NEW")
    return old, new


def _add_list_option(parser: argparse.ArgumentParser, flag: str, help: str) -> None:
    parser.add_argument(flag, type=lambda text: text.split(","), default=[], metavar="A,B", help=help)


def _add_backend_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=["onnx", "torch"], help="(default: onnx on a CPU, if there is an export)")
    parser.add_argument("--device", default="cpu", help="a torch device, such as cuda (default: cpu)")


def _add_file_command(commands: Any, name: str, summary: str, model: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or folders (default: standard input)")
    parser.add_argument("--model", default=model, help=f"{_MODEL_HELP} (default: {model})")
    parser.add_argument(
        "--lines",
        choices=["separate", "joined"],
        default="separate",
        help="each line or row is a text (default), or a text runs on up to an empty one",
    )
    parser.add_argument("--field", metavar="NAME", help="the field of a CSV, TSV or JSONL file that holds the text")
    parser.add_argument("--encoding", help="the input's encoding (default: UTF-8, UTF-16 or Windows-1252, detected)")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a file, or a folder for several (default: standard output)"
    )
    _add_backend_options(parser)
    return parser


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="hf-truecase", description="Restore case, and tag text in any casing.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    truecase = _add_file_command(commands, "truecase", "Restore case, and change nothing else.", DEFAULT_TRUECASER)
    truecase.add_argument("--keep-case", action="store_true", help="leave words that hold a capital as they are")
    truecase.add_argument("--words", metavar="FILE", help="terms to spell just so, one on each line")

    tag = _add_file_command(commands, "tag", "Find entities, or parts of speech.", DEFAULT_TAGGER)
    tag.add_argument("--format", choices=["jsonl", "conll", "html"], default="jsonl", help="(default: jsonl)")
    tag.add_argument("--min-score", type=_score, default=0.0, metavar="P", help="leave out entities that score less")

    summary = "Score a truecaser or a tagger on labelled files, in each casing."
    evaluate = commands.add_parser("evaluate", help=summary, description=summary)
    evaluate.add_argument("files", nargs="+", metavar="FILE")
    evaluate.add_argument("--model", action="append", help=f"{_MODEL_HELP}; may be repeated (default: the bundled one)")
    evaluate.add_argument("--task", choices=["ner", "pos", "truecase"], help="(default: the model's, or else ner)")
    evaluate.add_argument("--json", action="store_true", help="write JSON, with scores as fractions")
    evaluate.add_argument(
        "--casing", choices=[AS_WRITTEN, *CASINGS], action="append", help="may be repeated (default: all but random)"
    )
    evaluate.add_argument("--report", metavar="PATH", help="also write a web page, with a chart and examples")
    evaluate.add_argument("--unpunctuated", action="store_true", help="truecase whole documents without punctuation")
    evaluate.add_argument("--robust", action="store_true", help="truecase doubtful text for a cased model, as tag does")
    _add_list_option(evaluate, "--types", "score only these types (default: those in the files)")
    evaluate.add_argument(
        "--rename", type=_renaming, action="append", default=[], metavar="OLD=NEW", help="count one type as another"
    )
    evaluate.add_argument(
        "--text-column", metavar="COLUMN", help="a field's name, or a number from 1 (default: detected)"
    )
    evaluate.add_argument("--tag-column", metavar="COLUMN", help="the same for the tags; also upos or xpos")
    _add_list_option(evaluate, "--labels", "names for tags that are stored as numbers")
    _add_backend_options(evaluate)

    summary = "Copy a checkpoint and add ONNX graphs, checked against torch, that make it faster on a CPU."
    export = commands.add_parser("export", help=summary, description=summary)
    export.add_argument("model", metavar="MODEL", help=_MODEL_HELP)
    export.add_argument("folder", metavar="DIR", help="a new folder, an earlier export, or the model's own folder")
    export.add_argument("--fp32", action="store_true", help="keep a tagger in fp32, not int8")
    export.add_argument("--sample", metavar="FILE", help="lines of your own text to check with (default: English)")
    return parser
