"""`hf-truecase train tagger` as a file, for launchers that take one."""

import sys

from hf_truecase.scripting import as_script
from hf_truecase.training.launching import train_with_flags

if __name__ == "__main__":
    with as_script():
        train_with_flags("tagger", sys.argv[1:])
