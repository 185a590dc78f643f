"""Make up well-cased lines, such as records and addresses, from templates and lists of names."""

from hf_truecase.scripting import run_script
from hf_truecase.training.corpus.records import RecordArguments, write_records

if __name__ == "__main__":
    run_script(write_records, RecordArguments, description=__doc__)
