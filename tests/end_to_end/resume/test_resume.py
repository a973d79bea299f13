"""Suspending a run, and resuming it to the same bits."""
import json
import os
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest

from harness import SHIPPED, at_step, case_path, checkpoint, wait_until

FRAMES = "GENERAL.writeInterval=7"
FORWARD_ONLY = "OBJECTIVE.type="
KINDS = {
    "twolevel": [FRAMES],
    "resilient": checkpoint(strategy="resilient", maxDistance=15),
    "continuous, archived": ["ADJOINT.method=continuous",
                             *checkpoint(compression="lossless", adjointInterval=3)],
    "variable": ["GENERAL.variableDt=yes", "GENERAL.targetCFL=0.05", "GENERAL.numSteps=",
                 "GENERAL.endTime=0.2", "GENERAL.writeControl=runTime",
                 "GENERAL.writeInterval=0.06"],
    "steady": ["GENERAL.stopAt=steady", "GENERAL.steadyTol=0.3", "GENERAL.numSteps="],
    "forward only": [FORWARD_ONLY, FRAMES],
}


@pytest.mark.parametrize("kind,ranks", [(kind, 1) for kind in KINDS] + [("twolevel", 4)])
def test_suspended_again_and_again(run, tmp_path, kind, ranks):
    """One line serves throughout. Of four ranks one is idle, and only one gets the signal."""
    overrides = KINDS[kind] + checkpoint(archive=tmp_path / "far") * ("archived" in kind)
    wanted = run("tiny.par", *overrides, ranks=ranks)
    out, sweeps = tmp_path / "out", set()
    for _ in range(20):
        result = run("tiny.par", *overrides, out=out, flags=["--resume"], ranks=ranks, expect=None,
                     **at_step(18, rank=ranks // 2))
        if result.code != 75:
            break
        assert result.summary["status"] == "suspended" and "gradient" not in result.summary
        assert result.stderr.count("suspended at step") == 1
        sweeps.add("reverse" if "reverse sweep" in result.stderr else "forward")
    assert result.code == 0 and result.stderr == ""
    assert sweeps == ({"forward"} if kind == "forward only" else {"forward", "reverse"})
    assert result.outcome == wanted.outcome
    assert "resumed" in result.summary and "normalized_runtime" not in result.summary


@pytest.mark.parametrize("kind", ["twolevel", "steady"])
def test_shortest_wall_time_still_advances_a_step_at_a_time(run, tmp_path, kind):
    """So a new process takes up every state of both sweeps."""
    overrides = KINDS[kind] + ["GENERAL.numSteps=8", "CHECKPOINT.stride=3"]
    wanted, sittings = run("tiny.par", *overrides), 0
    while (result := run("tiny.par", *overrides, "GENERAL.wallTime=1ms", out=tmp_path / "out",
                         flags=["--resume"], expect=None)).code == 75:
        sittings += 1
        assert sittings <= 16
    assert sittings >= 14 and result.outcome == wanted.outcome
    assert min(result.table("schedule.csv")["seconds"]) >= 0


def test_wall_time_suspends(run):
    start = time.monotonic()
    result = run("tiny.par", "GENERAL.numSteps=1e9", "GENERAL.wallTime=0.5s",
                 "CHECKPOINT.stride=auto", FORWARD_ONLY, expect=75)
    assert time.monotonic() - start > 0.1
    steps = result.summary["steps"]
    assert np.array_equal(result.table("history.csv")["step"], np.arange(steps + 1))
    assert 1 <= len(list((result.folder / "checkpoints").iterdir())) <= 3 < steps / 20


def test_signal_to_mpirun_suspends_working_and_idle_ranks(run):
    with run.start("tiny.par", "GENERAL.numSteps=1e9", ranks=4) as started:
        wait_until((started.folder / "history.csv").exists)
        started.process.send_signal(signal.SIGUSR1)
        assert started.finish(75).summary["status"] == "suspended"


def test_finished_run_does_no_work(run):
    first = run("tiny.par")
    times = {path: path.stat().st_mtime_ns for path in first.folder.iterdir()}
    again = run.resume(first, "tiny.par", ranks=2, **at_step(1, signal.SIGKILL))
    assert "has finished already" in again.stdout and "gradient norm" in again.stdout
    assert times == {path: path.stat().st_mtime_ns for path in first.folder.iterdir()}
    assert "GENERAL.dt" in run.resume(first, "tiny.par", "GENERAL.dt=0.02", expect=2).stderr


@pytest.mark.parametrize("strategy", ["offline", "online", "all"])
def test_strategies_without_a_disk_say_so(run, strategy):
    keys = checkpoint(strategy=strategy)
    killed = run("tiny.par", *keys, expect=-9, **at_step(5, signal.SIGKILL))
    assert "cannot resume" in killed.stdout
    result = run.resume(killed, "tiny.par", *keys, "GENERAL.wallTime=1ms", **at_step(5))
    assert "ignores wallTime" in result.stderr and "ignoring SIGUSR1" in result.stderr
    assert list(result.table("history.csv")["step"]) == list(range(41))


def test_check_starts_over_and_then_repeats_its_verdict(run):
    killed = run("tiny.par", command="check", expect=-9, **at_step(50, signal.SIGKILL))
    spoiled = {"command": "check", "program": "NEKADJ_SPOILED", "expect": 3}
    result = run.resume(killed, "tiny.par", environment={"SPOIL": "scale 2"}, **spoiled)
    assert not (result.folder / "checkpoints").exists()
    again = run.resume(killed, "tiny.par", **spoiled)
    assert "has finished already" in again.stdout and "FAILED" in again.stderr
    assert "the command was nekadj check" in run.resume(killed, "tiny.par", expect=2).stderr


def test_other_case_is_refused_with_what_differs(run):
    suspended = run("tiny.par", expect=75, **at_step(25))
    before = {path: path.read_bytes() for path in suspended.folder.rglob("*") if path.is_file()}
    for overrides, ranks, differences in [
        (["GENERAL.dt=0.02", "ADJOINT.method=continuous"], 1,
         ["GENERAL.dt was 0.01, and is now 0.02", "method was discrete, and is now continuous"]),
        (["MESH.x=0, 0.3, 0.6, 1"], 1, ["MESH.x", "the mesh has changed"]),
        (["VELOCITY.force="], 1, ["VELOCITY.force", "the force has changed"]),
        ([FORWARD_ONLY], 1, ["OBJECTIVE.type was energyRatio, and is now absent"]),
        (checkpoint(strategy="offline"), 1, ["CHECKPOINT.strategy"]),
        (checkpoint(directory=run.folder / "elsewhere"), 1, ["the files are still in"]),
        (checkpoint(tapePrecision="single"), 3, ["tapePrecision was double, and is now single"]),
    ]:
        message = run.resume(suspended, "tiny.par", *overrides, ranks=ranks, expect=2).stderr
        assert all(message.count(difference) == 1 for difference in differences), message
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize("tier", ["directory", "archive"])
def test_a_tier_moves_with_all_of_the_runs_own_files(run, tmp_path, tier):
    """Both places also hold the checkpoints of another run, which are not this one's concern."""
    old, new = tmp_path / "old", tmp_path / "new"
    run("tiny.par", *checkpoint(directory=old), expect=75, **at_step(25))
    theirs = set(shutil.copytree(old, new).iterdir())
    suspended = run("tiny.par", *checkpoint(**{tier: old}), expect=75, **at_step(25))
    ours = [path for path in old.iterdir() if new / path.name not in theirs]
    assert len(ours) > 1
    for path in ours:
        message = run.resume(suspended, "tiny.par", *checkpoint(**{tier: new}), expect=2).stderr
        assert f"CHECKPOINT.{tier} has changed, but the files are still in {old}" in message
        path.rename(new / path.name)
    result = run.resume(suspended, "tiny.par", *checkpoint(**{tier: new}))
    assert result.summary["resumed"] == {"forward": 25} and set(new.iterdir()) == theirs


def test_a_shared_archive_may_be_given_up(run, tmp_path):
    archive = tmp_path / "archive"
    suspended = run("tiny.par", *checkpoint(archive=archive), expect=75, **at_step(25))
    (archive / "thesis.tex").touch()
    assert "still in" in run.resume(suspended, "tiny.par", expect=2).stderr
    for path in list(archive.glob("*.ckpt")):
        path.rename(suspended.folder / "checkpoints" / path.name)
    assert run.resume(suspended, "tiny.par").summary["resumed"] == {"forward": 25}


def test_harmless_changes_are_accepted(run, tmp_path):
    suspended = run("tiny.par", expect=75, **at_step(25))
    suspended.folder = suspended.folder.rename(tmp_path / "moved")
    (suspended.folder / "checkpoints").rename(tmp_path / "disk")
    case = tmp_path / "retyped.par"
    case.write_text(case_path("tiny.par").read_text().upper().replace("0.01", "1e-2 # the step"))
    result = run.resume(suspended, case, "GENERAL.wallTime=12h", "GENERAL.logLevel=2",
                        "GENERAL.dealiasing=true",
                        *checkpoint(bandwidth="1GB/s", snapshots=5, stride=4, schedule="revolve",
                                    compression="lossless", directory=tmp_path / "disk"),
                        program="NEKADJ_SPOILED")
    assert result.summary["resumed"] == {"forward": 25} and result.stderr == ""
    assert result.outcome == run("tiny.par").outcome


def test_files_of_the_case_may_move_but_not_change(run, tmp_path):
    field = run("tiny.par").folder / "fields.h5"
    keys = ["GENERAL.startFrom={}", "VELOCITY.force=file({}:/gradient/initial)"]
    original = [key.format(field) for key in keys]
    wanted = run("tiny.par", *original).outcome
    suspended = run("tiny.par", *original, expect=75, **at_step(25))
    moved = [key.format(shutil.copy(field, tmp_path / "moved.h5")) for key in keys]
    for dataset, name in (("/final/velocity", "initial field"), ("/gradient/initial", "force")):
        with h5py.File(field, "r+") as fields:
            fields[dataset][5, 0] += 1e-9
        message = run.resume(suspended, "tiny.par", *original, expect=2).stderr
        assert f"the {name} has changed" in message
    assert run.resume(suspended, "tiny.par", *moved).outcome == wanted


@pytest.mark.parametrize("step", [25, 55])
def test_last_bits_of_the_initial_field_are_other_arithmetic(run, step):
    field = run("tiny.par").folder / "fields.h5"
    start = f"GENERAL.startFrom={field}"
    wanted = run("tiny.par", start).gradient
    suspended = run("tiny.par", start, expect=75, **at_step(step))
    with h5py.File(field, "r+") as fields:
        fields["/final/velocity"][...] *= 1 + 2**-51
    result = run.resume(suspended, "tiny.par", start, program="NEKADJ_SPOILED")
    assert "other arithmetic" in result.stderr and "resumed" in result.summary
    np.testing.assert_allclose(result.gradient, wanted, rtol=0, atol=1e-12)


@pytest.mark.parametrize("case", ["tiny.par", "cylinder.par"])
def test_iterative_solver_resumes_to_the_same_bits(run, case):
    keys = ["GENERAL.solver=iterative", "GENERAL.polynomialOrder=3", "GENERAL.stopAt=numSteps",
            "GENERAL.numSteps=12", "OBJECTIVE.type=energy", *checkpoint(snapshots=2, stride=5)]
    result = run(case, *keys, expect=75, **at_step(7))
    assert "reverse sweep" in run.resume(result, case, *keys, expect=75, **at_step(9)).stderr
    assert run.resume(result, case, *keys).outcome == run(case, *keys).outcome


def test_other_arithmetic_is_accepted_with_a_warning(run):
    suspended = run("tiny.par", expect=75, **at_step(25))
    result = run.resume(suspended, "tiny.par", program="NEKADJ_SPOILED",
                        environment={"LIBXSMM_TARGET": "generic"})
    assert "warning" in result.stderr and "generic" in result.stderr
    np.testing.assert_allclose(result.gradient, run("tiny.par").gradient, rtol=0, atol=1e-11)


def test_defaults_and_digests_of_later_releases_do_not_count(run):
    suspended = run("tiny.par", expect=75, **at_step(25))
    path = suspended.folder / "run.json"
    record = json.loads(path.read_text())
    del record["identity"]["case"]["defaults"]["GENERAL.targetCFL"]
    del record["identity"]["data"]["force"]
    path.write_text(json.dumps({**record, "format": 2}))
    assert "format" in run.resume(suspended, "tiny.par", expect=2).stderr
    path.write_text(json.dumps(record))
    assert "was absent" in run.resume(suspended, "tiny.par", "GENERAL.targetCFL=1", expect=2).stderr
    assert run.resume(suspended, "tiny.par").summary["resumed"]["forward"] == 25


def test_slurm_script_requeues_until_done(run, tmp_path):
    """With stand-ins for srun and scontrol."""
    tools, requeued = tmp_path / "bin", tmp_path / "requeued"
    tools.mkdir()
    (tools / "nekadj").symlink_to(os.environ["NEKADJ_SPOILED"])
    for name, text in (("srun", 'exec "$@"'), ("scontrol", f'echo "$@" >> "{requeued}"')):
        (tools / name).write_text(f"#!/bin/sh\n{text}\n")
        (tools / name).chmod(0o755)

    def job(case, **environment):
        return subprocess.run(
            [SHIPPED.parent / "scripts" / "slurm.sh", case], cwd=tmp_path, capture_output=True,
            env={**os.environ, "PATH": f"{tools}:{os.environ['PATH']}", "SLURM_JOB_ID": "7",
                 **environment}).returncode

    assert job(case_path("tiny.par"), **at_step(20)["environment"]) == 0
    assert job(case_path("tiny.par")) == 0
    assert job("missing.par") == 2
    assert requeued.read_text() == "requeue 7\n"
    assert json.loads((tmp_path / "tiny.out" / "summary.json").read_text())["status"] == "done"


def test_sections_of_other_commands_may_change(run):
    suspended = run("tiny.par", "OPTIMIZE.goal=maximize", expect=75, **at_step(25))
    result = run.resume(suspended, "tiny.par", "OPTIMIZE.initialEnergy=1", "MODES.count=3")
    assert result.summary["resumed"] == {"forward": 25}
