"""Score what `hf-truecase evaluate` does not. The peers need the benchmark extra."""

from hf_truecase.scripting import run_step
from research.benchmark.comparison import PeerArguments, score_peer
from research.benchmark.cues import CueArguments, score_cues
from research.benchmark.faithfulness import (
    TextArguments,
    score_clean_read,
    score_commands,
    score_deletions,
    score_edited,
)
from research.benchmark.numbers import NumberArguments, score_numbers
from research.benchmark.records import RecordArguments, score_records
from research.benchmark.redaction import (
    AddressArguments,
    KeptNumberArguments,
    RedactionArguments,
    score_addresses,
    score_kept_numbers,
    score_redaction,
)
from research.figures import FigureArguments, write_figures

STEPS = {
    "peer": (score_peer, PeerArguments),
    "numbers": (score_numbers, NumberArguments),
    "edited": (score_edited, TextArguments),
    "deletions": (score_deletions, TextArguments),
    "clean-read": (score_clean_read, TextArguments),
    "commands": (score_commands, TextArguments),
    "cues": (score_cues, CueArguments),
    "records": (score_records, RecordArguments),
    "redaction": (score_redaction, RedactionArguments),
    "addresses": (score_addresses, AddressArguments),
    "kept-numbers": (score_kept_numbers, KeptNumberArguments),
    "figures": (write_figures, FigureArguments),
}

if __name__ == "__main__":
    run_step(STEPS, __doc__)
