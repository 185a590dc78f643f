"""The accuracy of the `truecase` package, by the measure of `hf-truecase evaluate`."""

import json
from dataclasses import MISSING, dataclass

from ..evaluation.reports import read_sentences
from ..evaluation.truecasers import evaluate_truecaser
from ..formats.sentences import Selection
from ..scripting import option
from ..text.casings import LOWER_CASE, copy_case
from .contenders import peer_truecaser


@dataclass
class PeerArguments:
    files: list[str] = option(MISSING, "Cased text or tagged corpora.")
    unpunctuated: bool = option(False, "Truecase whole documents without punctuation.")


def score_peer(arguments: PeerArguments) -> None:
    """The peer rewrites spacing and quotation marks. Only its case is taken, so that costs it nothing."""
    peer, sentences = peer_truecaser(), read_sentences(arguments.files, Selection(None))
    report = evaluate_truecaser(
        lambda texts: list(map(copy_case, peer(texts), texts)), sentences, [LOWER_CASE], arguments.unpunctuated
    )
    print(json.dumps(report["casings"][LOWER_CASE], indent=2))
