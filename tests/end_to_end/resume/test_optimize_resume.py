"""A search that is interrupted ends with the bits of one that is not."""
import itertools
import shutil
import signal

import pytest

from harness import HERE, Result, at_step, checkpoint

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

    state = broken.folder / "optimizer.state"
    whole = state.read_bytes()
    state.write_bytes(whole[:8] + b"\2" + whole[9:])
    assert "has format 2" in run.resume(broken, *SEARCH, expect=2, **how).stderr
    state.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    resumed = run.resume(broken, *SEARCH, **how)
    assert resumed.stderr.count("optimizer.state is damaged") == 1
    assert outcome(resumed) == outcome(run(*SEARCH, **how))


@pytest.mark.parametrize("search", [
    SEARCH,
    ["bump.par", "ADJOINT.controls=bump, push, shape", "BOUNDS.bump=0, 0.2",
     "CONSTRAINTS.drag=0.1, 9", "OPTIMIZE.movable=ymin", "OPTIMIZE.iterations=4"],
    ["steady.par", "OPTIMIZE.flow=steady", "ADJOINT.controls=lift, boundary",
     "OPTIMIZE.iterations=4"]],
    ids=["on a sphere", "constrained", "steady"])
def test_each_job_of_a_search_has_other_ranks(run, tmp_path, search):
    how = {"command": "optimize", "out": tmp_path / "chain", "flags": ["--resume"]}
    for ranks in (3, 1, 2):
        run(*search, "GENERAL.wallTime=1e-6s", ranks=ranks, expect=75, **how)
    result, whole = run(*search, ranks=3, **how), run(*search, command="optimize")
    assert "resuming after 2 iterations" in result.stdout
    assert result.table("iterations.csv")["objective"] == pytest.approx(
        whole.table("iterations.csv")["objective"], rel=1e-8)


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


def limited(run, *keys, earlier=None, **how):
    if earlier:
        return run.resume(earlier, *SEARCH, *keys, command="optimize", **how)
    return run(*SEARCH, *keys, command="optimize", **how)


@pytest.mark.parametrize("key", ["iterations=6", "iterations=3", "tolerance=0.02"])
def test_limits_of_a_suspended_search_may_change(run, key):
    suspended = limited(run, expect=75, **at_step(100))
    assert "OPTIMIZE.goal" in limited(run, "OPTIMIZE.goal=maximize", earlier=suspended,
                                      expect=2).stderr
    assert outcome(limited(run, f"OPTIMIZE.{key}", earlier=suspended)) == outcome(
        limited(run, f"OPTIMIZE.{key}"))


@pytest.mark.parametrize("key,ranks", [("iterations=2", 3), ("tolerance=0.5", 1)])
def test_finished_search_goes_on_under_wider_limits(run, key, ranks):
    first = limited(run, f"OPTIMIZE.{key}", ranks=ranks)
    done = first.summary["optimize"]["iterations"]
    assert 0 < done < 4
    assert "finished already" in limited(run, "OPTIMIZE.iterations=1", earlier=first).stdout
    result = limited(run, earlier=first, ranks=ranks)
    assert f"resuming after {done} iterations" in result.stdout and result.stderr == ""
    assert outcome(result) == outcome(limited(run, ranks=ranks))
    assert not (run("twin.par", out=result.folder).folder / "resume").exists()


def test_kill_at_any_renaming_of_a_search_that_goes_on(run, tmp_path):
    plain = ["GENERAL.writeInterval=0", "GENERAL.numSteps=3"]
    first, wanted = limited(run, *plain, "OPTIMIZE.iterations=3"), limited(run, *plain)
    for count in itertools.count(1):
        copy = Result(shutil.copytree(first.folder, tmp_path / f"killed {count}"))
        if limited(run, *plain, earlier=copy, expect=None,
                   **at_step(count, signal.SIGKILL, event="AT_RENAME")).code == 0:
            break
        assert outcome(limited(run, *plain, earlier=copy)) == outcome(wanted)
        assert (copy.folder / "resume" / "optimizer.state").read_bytes() == (
            wanted.folder / "resume" / "optimizer.state").read_bytes()
    assert count > 15


def test_finished_search_without_its_state_starts_again(run):
    first = limited(run, "OPTIMIZE.iterations=2")
    shutil.rmtree(first.folder / "resume")
    result = limited(run, earlier=first)
    assert "starts again" in result.stderr and outcome(result) == outcome(limited(run))


def test_frames_of_a_dropped_closing_run_go(run):
    keys = ["OPTIMIZE.iterations=0"]
    steps = 15 * limited(run, *keys).summary["optimize"]["evaluations"]
    suspended = limited(run, *keys, "GENERAL.writeInterval=2", expect=75, **at_step(steps + 12))
    assert (suspended.folder / "fields00005.h5").exists()
    assert outcome(limited(run, earlier=suspended)) == outcome(limited(run))


def test_lost_rows_are_reported(run):
    suspended = limited(run, expect=75, **at_step(100))
    (suspended.folder / "iterations.csv").unlink()
    assert "iterations.csv has lost" in limited(run, earlier=suspended).stderr


def test_disk_that_cannot_be_used_is_no_bad_trial(run, tmp_path):
    scratch = tmp_path / "scratch"
    keys = [*DISK, *checkpoint(directory=scratch / "checkpoints")]
    suspended = limited(run, *keys, expect=75, **at_step(150))
    state = (suspended.folder / "optimizer.state").read_bytes()
    shutil.rmtree(scratch)
    scratch.touch()
    assert str(scratch) in limited(run, *keys, earlier=suspended, expect=2).stderr
    assert (suspended.folder / "optimizer.state").read_bytes() == state
    scratch.unlink()
    assert outcome(limited(run, *keys, earlier=suspended)) == outcome(limited(run, *keys))


def test_disk_that_vanishes_between_two_trials_fails_the_run(run, tmp_path):
    scratch = tmp_path / "scratch"
    keys = checkpoint(strategy="twolevel", stride=15, directory=scratch / "checkpoints")
    with run.start(*SEARCH, *keys, command="optimize",
                   **at_step(5, signal.SIGSTOP, event="AT_RENAME")) as started:
        started.stopped_rank()
        shutil.rmtree(scratch)
        scratch.touch()
        started.send(signal.SIGCONT)
        failed = started.finish(1)
    assert str(scratch) in failed.stderr and "--resume continues" in failed.stderr
    scratch.unlink()
    assert outcome(limited(run, *keys, earlier=failed)) == outcome(limited(run, *keys))
