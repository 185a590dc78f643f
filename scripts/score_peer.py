"""Score the `truecase` package on lower-cased text. Needs the benchmark extra."""

from hf_truecase.scripting import run_script
from research.benchmark.comparison import PeerArguments, score_peer

if __name__ == "__main__":
    run_script(score_peer, PeerArguments, description=__doc__)
