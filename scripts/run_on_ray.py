"""Truecase, punctuate or tag a folder of Parquet, JSONL or text files on Ray. Give flags, or a JSON recipe."""

import sys

from hf_truecase.integrations.ray_cluster import convert_with_flags
from hf_truecase.scripting import as_script

if __name__ == "__main__":
    with as_script():
        convert_with_flags(sys.argv[1:], __doc__)
