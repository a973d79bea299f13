"""The Slurm job and a launch by srun, with stand-ins for Slurm's commands."""
import os
import subprocess

import pytest

from harness import SHIPPED, Result, at_step, case_path

TINY = case_path("tiny.par")  # of 40 steps


class Chain:
    """The jobs that follow from one sbatch."""

    def __init__(self, folder):
        self.folder, self.tools = folder, folder / "bin"
        self.tools.mkdir()
        (self.tools / "nekadj").symlink_to(os.environ["NEKADJ_SPOILED"])
        for name, text in (("srun", 'env > srun.env; exec "$@"'),
                           ("scontrol", 'echo "$@" > scontrol.arguments')):
            (self.tools / name).write_text(f"#!/bin/sh\n{text}\n")
            (self.tools / name).chmod(0o755)

    def job(self, *arguments, steps=10**6, **environment):
        """Its time is up after so many steps. Gives its exit code, or "requeued"."""
        asked = self.folder / "scontrol.arguments"
        asked.unlink(missing_ok=True)
        self.last = subprocess.run(
            [SHIPPED.parent / "scripts" / "slurm.sh", *arguments], cwd=self.folder,
            capture_output=True, text=True, timeout=240,
            env={**os.environ, "PATH": f"{self.tools}:{os.environ['PATH']}", "SLURM_JOB_ID": "7",
                 **at_step(steps)["environment"], **environment})
        if not asked.exists():
            assert not list(self.folder.glob("*.headway"))
            return self.last.returncode
        assert asked.read_text() == "requeue 7\n" and self.last.returncode == 0
        return "requeued"


@pytest.fixture
def chain(tmp_path):
    return Chain(tmp_path)


def test_chain_goes_on_through_both_sweeps(chain, run):
    messages = ""
    while (end := chain.job(TINY, "--quiet", steps=10)) == "requeued":
        messages += chain.last.stderr
    assert end == 0, chain.last.stderr
    assert messages.count("forward sweep") >= 2 and messages.count("reverse sweep") >= 3
    assert Result(chain.folder / "tiny.out").outcome == run(TINY).outcome


def test_chain_ends_if_each_node_keeps_its_checkpoints(chain):
    """Each job starts anew, and how far it comes depends on its node."""
    disk, ends = chain.folder / "local", []
    for node, steps in enumerate([20, 18, 22, 19, 21]):
        ends.append(chain.job(TINY, "--set", f"CHECKPOINT.directory={disk}", steps=steps))
        disk.rename(chain.folder / f"node {node}")
    assert ends == ["requeued"] * 4 + [1]
    assert "no headway" in chain.last.stderr and "a node's own disk" in chain.last.stderr


def test_chain_ends_if_an_iteration_outlasts_the_job(chain):
    search = ["optimize", TINY, "--set", "OPTIMIZE.iterations=4"]
    assert [chain.job(*search, steps=10) for _ in range(3)] == ["requeued", "requeued", 1]
    assert "iteration of optimize" in chain.last.stderr
    # Longer jobs take the search up, and each of these has time for one iteration.
    search += ["--set", "GENERAL.wallTime=1ms"]
    assert [chain.job(*search) for _ in range(6)] == ["requeued"] * 5 + [0]


@pytest.mark.parametrize("given,used", [("", "pmix"), ("pmi2", "pmi2")])
def test_job_sets_what_it_needs(chain, given, used):
    assert chain.job(TINY, SLURM_MPI_TYPE=given, SLURM_KILL_BAD_EXIT="1",
                     OPENBLAS_NUM_THREADS="2") == 0
    assert "results in" in chain.last.stdout and chain.last.stderr == ""
    assert {f"SLURM_MPI_TYPE={used}", "SLURM_KILL_BAD_EXIT=0", "OPENBLAS_NUM_THREADS=1"} <= set(
        (chain.folder / "srun.env").read_text().splitlines())


def test_task_that_is_cut_off_from_the_others_is_refused(run):
    result = run(TINY, expect=2, environment={"SLURM_STEP_NUM_TASKS": "4"})
    assert "srun started 4 tasks" in result.stderr and "--mpi=" in result.stderr
    assert not result.folder.exists()


@pytest.mark.parametrize("tasks,ranks", [(1, 1), (3, 3), (2, 3)])
def test_tasks_that_form_one_program_run(run, tasks, ranks):
    """The last is mpirun's launch, whose tasks are its daemons, one for each node."""
    result = run(TINY, ranks=ranks, environment={"SLURM_STEP_NUM_TASKS": str(tasks)})
    assert result.summary["ranks"] == ranks
