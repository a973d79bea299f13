"""What keeps a run from harming another's work, or the user's files."""
import itertools
import shutil
import signal
import subprocess

import pytest

from harness import HERE, at_step, case_path, checkpoint

OTHER = ["GENERAL.numSteps=12", "GENERAL.writeInterval=6"]
DIVERGING = ["GENERAL.dt=2", "VELOCITY.viscosity=1e-6"]


@pytest.mark.parametrize("number,code", [(signal.SIGUSR1, 75), (signal.SIGKILL, -9)])
def test_unfinished_run_needs_resume_or_fresh(run, tmp_path, number, code):
    far = checkpoint(directory=tmp_path / "disk")
    earlier = run("tiny.par", "GENERAL.writeInterval=5", *far, expect=code, **at_step(35, number))
    refused = run("tiny.par", *OTHER, out=earlier.folder, expect=2)
    assert "--resume" in refused.stderr and "--fresh" in refused.stderr
    assert list((tmp_path / "disk").iterdir())
    result = run("tiny.par", *OTHER, out=earlier.folder, flags=["--fresh"])
    assert result.outcome == run("tiny.par", *OTHER).outcome
    assert not list((tmp_path / "disk").glob("*"))


def test_diverged_run_blocks_nobody(run):
    diverged = run("tiny.par", *DIVERGING, expect=1)
    assert "--resume" not in diverged.stderr and not (diverged.folder / "checkpoints").exists()
    assert run("tiny.par", out=diverged.folder).summary["status"] == "done"


def test_finished_result_stays_until_the_new_one_is_whole(run):
    old = run("tiny.par", "GENERAL.writeInterval=5")
    wanted = {**old.outcome, "pending": "a folder"}
    run("tiny.par", *DIVERGING, out=old.folder, expect=1)
    assert old.outcome == wanted
    run("tiny.par", *OTHER, out=old.folder, flags=["--fresh"], expect=75, **at_step(8))
    assert old.outcome == {**wanted, "checkpoints": "a folder"}
    assert "unfinished" in run("tiny.par", *OTHER, out=old.folder, expect=2).stderr
    assert run.resume(old, "tiny.par", *OTHER).outcome == run("tiny.par", *OTHER).outcome


def test_a_report_goes_with_the_results_that_it_shows(run):
    def report_files(folder):
        return sorted(path.name for path in folder.glob("report*"))

    short = ["GENERAL.numSteps=2", "OBJECTIVE.type="]
    finished = run("tiny.par", *short).folder
    subprocess.run([HERE.parent.parent / "python" / "nekadj-report", finished], check=True)
    suspended = run("tiny.par", expect=75, **at_step(5))
    shutil.copy(finished / "report.html", suspended.folder)
    shutil.copytree(finished / "report-figures", suspended.folder / "report-figures")
    assert report_files(run.resume(suspended, "tiny.par").folder) == []

    run("tiny.par", *short, out=finished, flags=["--resume"])
    run("tiny.par", *DIVERGING, out=finished, expect=1)
    assert report_files(finished) == ["report-figures", "report.html"]
    (finished / "report-figures" / "poster.png").touch()
    run("tiny.par", out=finished)
    assert report_files(finished) == ["report-figures"]
    assert [path.name for path in (finished / "report-figures").iterdir()] == ["poster.png"]

    (finished / "report.html").write_text("<!DOCTYPE html>mine")
    assert "report.html" in report_files(run("tiny.par", out=finished).folder)


def test_kill_at_any_renaming_leaves_one_whole_result(run, tmp_path):
    old, new = run("tiny.par", "GENERAL.writeInterval=10"), run("tiny.par", *OTHER)
    for count in itertools.count(1):
        out = shutil.copytree(old.folder, tmp_path / f"killed {count}")
        killed = run("tiny.par", *OTHER, out=out, expect=None,
                     **at_step(count, signal.SIGKILL, event="AT_RENAME"))
        if killed.code == 0:
            break
        if (out / "summary.json").exists():
            assert old.outcome.items() <= killed.outcome.items()
        # Until its record is written, the folder knows nothing of the new run.
        flags = ["--resume"] if count > 1 else []
        assert run("tiny.par", *OTHER, out=out, flags=flags).outcome == new.outcome
    assert count > 15


@pytest.mark.parametrize("ranks", [1, 3])
def test_two_runs_cannot_share_a_folder(run, ranks):
    with run.start("tiny.par", ranks=ranks, **at_step(25, signal.SIGSTOP)) as first:
        first.stopped_rank()
        if ranks == 1:
            second = run("tiny.par", out=first.folder, flags=["--fresh"], expect=2)
            assert "in use by another run" in second.stderr
        first.send(signal.SIGKILL, first.pids()[-1:])
        assert run.resume(first, "tiny.par", ranks=ranks).summary["status"] == "done"


def test_only_our_files_are_deleted(run, tmp_path):
    """The tiers are the output folder's parent and the folder itself; another run shares one."""
    out = tmp_path / "out"
    theirs = [folder / name for folder in (tmp_path, out, out / "pending", out / "checkpoints")
              for name in ("thesis.tex", "state0-rank0.ckpt", "notes.tmp", "fields1.h5", "a.part")]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    neighbor = run("tiny.par", *checkpoint(directory=tmp_path), expect=75, **at_step(25))
    tiers = checkpoint(directory=tmp_path, archive=out)
    run("tiny.par", *tiers, out=out, expect=75, **at_step(50))
    run("tiny.par", *tiers, out=out, flags=["--fresh"])
    run("tiny.par", out=out)
    assert all(path.read_text() == "mine" for path in theirs)
    resumed = run.resume(neighbor, "tiny.par", *checkpoint(directory=tmp_path))
    assert resumed.summary["resumed"]["forward"] == 25


@pytest.mark.parametrize("name,text", [
    ("case.par", case_path("tiny.par").read_text()), ("history.csv", "year,king\n"),
    ("run.json", "{}"), ("summary.json", '{"status": "done"}')], ids=lambda text: text[:12])
def test_users_file_of_one_of_our_names_is_not_overwritten(run, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert name in run("tiny.par", out=tmp_path, flags=["--fresh"], expect=2).stderr
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize("ranks", [1, 4])
def test_unwritable_folder_is_refused_before_the_first_step(run, tmp_path, ranks):
    (tmp_path / "file").touch()
    (tmp_path / "blocked" / "history.csv").mkdir(parents=True)
    for out in (tmp_path / "file" / "out", tmp_path / "blocked"):
        result = run("tiny.par", out=out, ranks=ranks, expect=2, **at_step(1, signal.SIGKILL))
        assert result.stderr.count(str(tmp_path)) == 1


def test_unwritable_disk_tier_is_refused_and_leaves_the_folder_free(run, tmp_path):
    (tmp_path / "file").touch()
    result = run("tiny.par", *checkpoint(directory=tmp_path / "file" / "disk"), expect=2,
                 **at_step(1, signal.SIGKILL))
    assert str(tmp_path / "file") in result.stderr
    run("tiny.par", out=result.folder)
