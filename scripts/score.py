"""Score what `hf-truecase evaluate` does not. The peers need the benchmark extra."""

from hf_truecase.scripting import run_step
from research.benchmark.comparison import PeerArguments, score_peer
from research.benchmark.cues import CueArguments, score_cues
from research.benchmark.numbers import NumberArguments, score_numbers
from research.benchmark.records import RecordArguments, score_records
from research.benchmark.redaction import RedactionArguments, score_redaction
from research.figures import FigureArguments, write_figures

STEPS = {
    "peer": (score_peer, PeerArguments),
    "numbers": (score_numbers, NumberArguments),
    "cues": (score_cues, CueArguments),
    "records": (score_records, RecordArguments),
    "redaction": (score_redaction, RedactionArguments),
    "figures": (write_figures, FigureArguments),
}

if __name__ == "__main__":
    run_step(STEPS, __doc__)
