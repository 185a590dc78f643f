"""What `scripts/reproduce.py` does."""

import logging
import multiprocessing
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch

from hf_truecase.errors import InputError
from hf_truecase.runtime.backend import allowed_cores
from hf_truecase.scripting import option, start_logging

from .experiments import Run, TaggerRun, read_results
from .page import write_page
from .scheduling import Worker
from .sources import Sources, smoke_sources
from .tables import TABLES, runs_of
from .workspace import Workspace

logger = logging.getLogger(__name__)


@dataclass
class ReproductionArguments:
    tables: list[str] = option(list(TABLES), "The tables to run.", choices=list(TABLES))
    results_dir: str | None = option(
        None, "Gets each run's JSON, and the page. Default: the clone's results/ and docs/."
    )
    work_dir: str = option("runs/reproduction", "Gets checkpoints, vectors and stored encoder output: a few GB.")
    workers: int | None = option(None, "Runs at a time. Default: one on each core.")
    device: str | None = option(None, "Where to train. Default: cuda, if there is a GPU.", choices=["cpu", "cuda"])
    page_only: bool = option(False, "Build the page from the stored results, and run nothing.")
    smoke: bool = option(
        False, "Run every row once on made-up data, in a temporary folder unless results_dir is given."
    )

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError("workers must be at least 1")
        self.device = self.device or ("cuda" if torch.cuda.is_available() else "cpu")
        if self.device == "cuda" and not torch.cuda.is_available():
            raise InputError("device is cuda, but torch finds no GPU")


def _run_all(worker: Worker, runs: Sequence[Run], workers: int | None) -> None:
    worker.workspace.folder.mkdir(parents=True, exist_ok=True)
    # Missing data and clashing results show now, and not hours later.
    pending = [run for run in runs if not worker.is_finished(run)]
    for truecaser in {run.truecaser for run in runs if isinstance(run, TaggerRun) and run.truecaser}:
        worker.is_finished(truecaser)
    logger.info("%d of %d runs to do", len(pending), len(runs))
    count = max(min(workers or allowed_cores(), len(pending)), 1)
    threads = max(allowed_cores() // count, 1)
    if count == 1:
        worker.work(pending, threads)
        return
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), start_logging) as pool:
        for job in [pool.submit(worker.work, pending, threads) for _ in range(count)]:
            job.result()


def reproduce(arguments: ReproductionArguments, sources: Sources, clone: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="hf-truecase-") as temporary:
        results, page, work = clone / "results", clone / "docs" / "reproduction.md", Path(arguments.work_dir)
        if arguments.smoke:
            work = Path(temporary, "work")
            sources = smoke_sources(work / "data")
        if arguments.results_dir or arguments.smoke:
            results = Path(arguments.results_dir or temporary)
            page = results / page.name
        if not arguments.page_only:
            workspace = Workspace(work, sources, clone / "scripts" / "recipes", arguments.smoke, str(arguments.device))
            runs = runs_of(arguments.tables)
            if arguments.smoke:
                runs = [run for run in runs if run.seed == 1]
            _run_all(Worker(workspace, results), runs, arguments.workers)
        write_page(read_results(results), page)
        print(page.read_text(encoding="utf-8") if page.is_relative_to(temporary) else page)
