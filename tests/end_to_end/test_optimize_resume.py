"""A search that is interrupted ends with the bits of one that is not."""
import shutil
import signal

import pytest

from harness import HERE, at_step, checkpoint

SEARCH = ["twin.par", "ADJOINT.controls=initial, lidSpeed", "OPTIMIZE.initialEnergy=1e-3",
          "OPTIMIZE.iterations=4", "GENERAL.writeInterval=6"]
DISK = checkpoint(strategy="twolevel", snapshots=3, stride=5)


def outcome(result):
    found = {**result.outcome, "optimize": result.summary["optimize"]}
    # It repeats the case, which may differ in keys that do not matter.
    found["optimum.par"] = [line for line in found["optimum.par"].splitlines()
                            if not line.startswith("wallTime")]
    return found


@pytest.mark.parametrize("ranks,interruption", [
    (1, at_step(5, signal.SIGKILL)),
    (1, at_step(200, signal.SIGKILL)),
    (3, at_step(200, signal.SIGKILL, rank=2)),
    (3, at_step(190, rank=1))])
def test_resume_after_a_signal(run, ranks, interruption):
    how = {"command": "optimize", "ranks": ranks}
    broken = run(*SEARCH, *DISK, expect=None, **how, **interruption)
    suspended = interruption["environment"]["AT_STEP"].endswith(f" {int(signal.SIGUSR1)}")
    assert broken.code == 75 if suspended else broken.code not in (0, 75)
    assert outcome(run.resume(broken, *SEARCH, *DISK, **how)) == outcome(run(*SEARCH, *DISK, **how))


@pytest.mark.parametrize("rename", [3, 5, 8, 10, 13, 15])
def test_resume_after_a_kill_between_two_files(run, rename):
    broken = run(*SEARCH, command="optimize", expect=-signal.SIGKILL,
                 **at_step(rename, signal.SIGKILL, event="AT_RENAME"))
    assert outcome(run.resume(broken, *SEARCH, command="optimize")) == outcome(
        run(*SEARCH, command="optimize"))


def test_chain_of_jobs_with_no_time_ends(run, tmp_path):
    jobs = [run(*SEARCH, "GENERAL.wallTime=1e-6s", command="optimize", out=tmp_path / "chain",
                flags=["--resume"], expect=None) for _ in range(7)]
    assert [job.code for job in jobs] == [75] * 5 + [0, 0]
    assert "resuming after 3 iterations" in jobs[4].stdout and "finished already" in jobs[6].stdout
    assert outcome(jobs[-1]) == outcome(run(*SEARCH, command="optimize"))


def test_guards_and_damage(run):
    how = {"command": "optimize", "ranks": 3}
    broken = run(*SEARCH, expect=75, **how, **at_step(100))
    assert broken.summary["status"] == "suspended" and broken.summary["optimize"]["iterations"] > 0
    assert "unfinished run" in run(*SEARCH, command="optimize", out=broken.folder, expect=2).stderr
    assert "ranks at work" in run.resume(broken, *SEARCH, command="optimize", expect=2).stderr

    state = broken.folder / "optimizer.state"
    whole = state.read_bytes()
    state.write_bytes(whole[:8] + b"\2" + whole[9:])
    assert "has format 2" in run.resume(broken, *SEARCH, expect=2, **how).stderr
    state.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    resumed = run.resume(broken, *SEARCH, **how)
    assert resumed.stderr.count("optimizer.state is damaged") == 1
    assert outcome(resumed) == outcome(run(*SEARCH, **how))


def test_fresh_drops_the_search(run):
    broken = run(*SEARCH, command="optimize", expect=75, **at_step(100))
    fresh = run(*SEARCH, command="optimize", out=broken.folder, flags=["--fresh"])
    assert "resuming" not in fresh.stdout


def test_stored_search_goes_on(run, tmp_path):
    stored, how = HERE / "stored_searches" / "format1", {"command": "optimize", "ranks": 2}
    folder = shutil.copytree(stored / "suspended", tmp_path / "copy")
    resumed = run(stored / "case.par", out=folder, flags=["--resume"], **how)
    assert "resuming after 2 iterations" in resumed.stdout
    assert resumed.table("iterations.csv")["objective"] == pytest.approx(
        run(stored / "case.par", **how).table("iterations.csv")["objective"], rel=1e-9)
