"""What the other tests rely on."""
import signal
from pathlib import Path

from harness import MPI_FILES, at_step


def test_a_run_that_ends_leaves_the_mpi_files_of_another(run):
    with run.start("tiny.par", **at_step(2, signal.SIGSTOP)) as first:
        first.stopped_rank()
        theirs = set(Path(MPI_FILES.name).rglob("*"))
        run("tiny.par")
        assert theirs and theirs <= set(Path(MPI_FILES.name).rglob("*"))
