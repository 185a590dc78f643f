"""Score the styles `name` and `address`, beside `titlecase` and `nameparser`. Needs the benchmark extra."""

from hf_truecase.scripting import run_script
from research.benchmark.records import RecordArguments, score_records

if __name__ == "__main__":
    run_script(score_records, RecordArguments, description=__doc__)
