"""Running a whole process on chosen cores, and measuring it."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def run_measured(command: Sequence[str], cores: int, stdin: bytes = b"") -> Usage:
    """Memory is the peak resident set. GNU time takes it, since a child of Python would start from Python's own."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    if len(allowed) < cores:
        raise InputError(f"this needs {cores} cores")
    with tempfile.NamedTemporaryFile("r") as report:
        wrapper = ["taskset", "-c", ",".join(map(str, allowed)), "time", "-f", "%M", "-o", report.name]
        environment = os.environ | {"OMP_NUM_THREADS": str(cores)}
        start = time.perf_counter()
        done = subprocess.run([*wrapper, *command], input=stdin, capture_output=True, env=environment)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise InputError(f"a timed process failed: {done.stderr.decode().strip().splitlines()[-1]}")
        return Usage(seconds, int(report.read()) / 1024, done.stdout)
