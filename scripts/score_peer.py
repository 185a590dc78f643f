"""Score the `truecase` package, which needs the benchmark extra, or a spaCy pipeline, on lower-cased text."""

from hf_truecase.scripting import run_script
from research.benchmark.comparison import PeerArguments, score_peer

if __name__ == "__main__":
    run_script(score_peer, PeerArguments, description=__doc__)
