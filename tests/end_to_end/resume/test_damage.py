"""Damaged files, full disks and failing ranks cost time or give a message, never a wrong result."""
import resource
import shutil
import signal
import subprocess

import pytest

from harness import at_step, checkpoint, command_line

DAMAGES = {
    "flip": lambda data: data[:len(data) // 2] + bytes([data[len(data) // 2] ^ 1])
    + data[len(data) // 2 + 1:],
    "truncate": lambda data: data[:-9],
    "delete": None,
}


@pytest.mark.parametrize("step,strategy,ranks", [
    (25, "twolevel", 1), (55, "twolevel", 1), (55, "resilient", 1), (55, "twolevel", 2)])
def test_any_one_damaged_checkpoint(run, tmp_path, step, strategy, ranks):
    keys = checkpoint(strategy=strategy)
    wanted = run("tiny.par", *keys, ranks=ranks).outcome
    suspended = run("tiny.par", *keys, ranks=ranks, expect=75, **at_step(step))
    names = sorted(path.name for path in (suspended.folder / "checkpoints").iterdir())
    assert len(names) >= 3 * ranks
    for index, name in enumerate(names):
        # On several ranks, where runs start slowly, the damages take turns.
        for kind in DAMAGES if ranks == 1 else [list(DAMAGES)[index % 3]]:
            out = shutil.copytree(suspended.folder, tmp_path / f"{kind} {index}")
            path = out / "checkpoints" / name
            if DAMAGES[kind]:
                path.write_bytes(DAMAGES[kind](path.read_bytes()))
            else:
                path.unlink()
            result = run("tiny.par", *keys, out=out, flags=["--resume"], ranks=ranks, expect=None,
                         program="NEKADJ_SPOILED")  # another build would warn by itself
            if result.code == 0:
                assert result.outcome == wanted and "warning" in result.stderr, (kind, name)
            else:
                assert result.code == 1 and name in result.stderr, result.stderr


def limit_files(pid, size):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("steps,keys", [
    ("15,60", {}), ("15,45", {"tape": "disk", "ranksPerFile": 2}), ("15,60", {"levels": 3}),
    ("42,60", {"levels": 3})], ids=["plain", "tape", "three levels", "in reverse"])
def test_disk_that_fills_costs_time_only(run, tmp_path, ranks, steps, keys):
    """No file of the last rank can grow between two steps. Those after the 40th are replays."""
    keys = checkpoint(**keys, archive=tmp_path / "archive" if "levels" in keys else "none")
    with run.start("tiny.par", *keys, ranks=ranks,
                   **at_step(steps, signal.SIGSTOP, ranks - 1)) as full:
        for size in (0, resource.RLIM_INFINITY):
            pid = full.stopped_rank()
            limit_files(pid, size)
            full.send(signal.SIGCONT, [pid])
        result = full.finish()
    assert "File too large" in result.stderr
    assert result.outcome == run("tiny.par", ranks=ranks).outcome


@pytest.mark.parametrize("tape", ["memory", "disk"])
def test_checkpoints_leave_room_for_the_output(run, tmp_path, tape):
    """On a file system of 600 kB, mounted where only this run sees it."""
    mount = ["unshare", "--mount", "--map-root-user", "sh", "-c",
             'mount -t tmpfs -o size=600k none "$0" && "$@"', str(tmp_path)]
    if subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot mount a file system")
    keys = ["GENERAL.numSteps=1000", *checkpoint(stride=2, snapshots=50, tape=tape)]
    process = subprocess.run(
        [*mount, *command_line("tiny.par", *keys, flags=["--out", str(tmp_path / "out")])],
        capture_output=True, text=True)
    assert process.returncode == 0 and "nearly full" in process.stderr, process.stderr
    assert f"{run('tiny.par', *keys).summary['gradient']['initial']['norm']:.12e}" in process.stdout


@pytest.mark.parametrize("tier", ["archive", "directory"])
def test_tier_that_vanishes_in_the_forward_sweep(run, tmp_path, tier):
    place = tmp_path / "far"
    with run.start("tiny.par", *checkpoint(**{tier: place}),
                   **at_step(25, signal.SIGSTOP)) as started:
        started.stopped_rank()
        shutil.rmtree(place)
        place.write_text("not a folder")
        started.send(signal.SIGCONT)
        result = started.finish(expect=0 if tier == "archive" else None)
    if result.code == 1:  # state 0 went with the disk tier, and a resume makes it again
        assert str(place) in result.stderr
        place.unlink()
        result = run.resume(result, "tiny.par", *checkpoint(**{tier: place}))
    assert result.outcome == run("tiny.par").outcome


@pytest.mark.parametrize("name", ["fields.h5", "summary.json"])
@pytest.mark.parametrize("overrides", [[], ["OBJECTIVE.type="]], ids=["gradient", "forward"])
def test_failed_final_write_is_resumed_without_a_step(run, tmp_path, name, overrides):
    obstacle = tmp_path / "out" / name
    obstacle.mkdir(parents=True)
    failed = run("tiny.par", *overrides, out=obstacle.parent, expect=1)
    assert name in failed.stderr and "--resume" in failed.stderr
    obstacle.rmdir()
    result = run.resume(failed, "tiny.par", *overrides, **at_step(1, signal.SIGKILL))
    assert result.outcome == run("tiny.par", *overrides).outcome


@pytest.mark.parametrize("rank", [0, 1, 2])
def test_write_that_fails_on_one_rank_ends_the_job_with_one_message(run, rank):
    """The fourth rank is idle."""
    frames = "GENERAL.writeInterval=20"
    with run.start("tiny.par", frames, ranks=4, **at_step(19, signal.SIGSTOP, rank)) as started:
        pid = started.stopped_rank()
        limit_files(pid, 2000)
        started.send(signal.SIGCONT, [pid])
        failed = started.finish(1)
    assert failed.stderr.count("cannot write") == 1 and "fields00001.h5" in failed.stderr
    if rank == 2:
        assert (run.resume(failed, "tiny.par", frames, ranks=4).outcome
                == run("tiny.par", frames, ranks=4).outcome)


def test_lost_rows_are_reported(run):
    suspended = run("tiny.par", expect=75, **at_step(25))
    (suspended.folder / "history.csv").unlink()
    assert "history.csv has lost 25 rows" in run.resume(suspended, "tiny.par").stderr


@pytest.mark.parametrize("frame,step,number,ranks", [
    (1, 25, signal.SIGUSR1, 3), (3, 25, signal.SIGUSR1, 1), (5, 55, signal.SIGUSR1, 1),
    (4, 29, signal.SIGKILL, 1)])
def test_damaged_frame_costs_only_itself(run, frame, step, number, ranks):
    """The others keep their numbers. After the kill, the frame is one that is written again."""
    keys = ["GENERAL.writeInterval=7"]
    broken = run("tiny.par", *keys, ranks=ranks, expect=None, **at_step(step, number))
    path = broken.folder / f"fields{frame:05}.h5"
    path.write_bytes(path.read_bytes()[:1000])
    result = run.resume(broken, "tiny.par", *keys, ranks=ranks)
    assert result.stderr.count(f"warning: cannot read {path}") == 1
    wanted = run("tiny.par", *keys, ranks=ranks).outcome
    if number == signal.SIGUSR1:
        del wanted[path.name], wanted[f"{path.stem}.xdmf"]
        wanted["series.xdmf"] = (result.folder / "series.xdmf").read_text()
        assert wanted["series.xdmf"].count("<Time") == 4 and path.stem not in wanted["series.xdmf"]
    assert result.outcome == wanted
