"""The tape on disk and in single precision, three levels, and shared files, from a case's keys."""
import json

import pytest

from harness import at_step, checkpoint

CASE = ["mixed3d.par", "GENERAL.numSteps=120", "GENERAL.dt=0.01", "ADJOINT.controls=initial, force"]
SMALL = checkpoint(snapshots=6, stride=40)


def test_a_tape_that_fits_in_memory_is_not_replayed(run):
    assert run(*CASE).summary["checkpoint"]["replayed_steps"] == 0


@pytest.mark.parametrize("ranks", [1, 3])
def test_no_setting_changes_the_bits(run, tmp_path, ranks):
    plain = run(*CASE, *SMALL, ranks=ranks)
    keys = checkpoint(tape="disk", levels=3, archive=tmp_path / "archive", ranksPerFile=2)
    taped = run(*CASE, *SMALL, *keys, ranks=ranks)
    assert taped.outcome == plain.outcome
    report = taped.summary["checkpoint"]
    actions = list(taped.table("schedule.csv")["action"])
    assert report["tape_entries_written"] == actions.count("write_tape")
    assert actions.index("tape") < actions.index("advance")  # whether or not the disk keeps up
    assert "copy" in actions and not list((tmp_path / "archive").iterdir())


def test_single_precision_is_close_and_the_same_under_every_schedule(run):
    single = checkpoint(tapePrecision="single")
    exact, rounded = run(*CASE), run(*CASE, *single)
    assert 1e-12 < rounded.distance(exact) < 1e-6
    assert rounded.summary["objective"] == exact.summary["objective"]
    sizes = [result.summary["checkpoint"]["tape_bytes"] for result in (exact, rounded)]
    assert sizes[1] / sizes[0] == pytest.approx(0.5, abs=0.01)
    for keys in (SMALL, [*SMALL, *checkpoint(tape="disk")],
                 [*SMALL, *checkpoint(schedule="revolve")],
                 checkpoint(strategy="online", snapshots=9), checkpoint(strategy="all")):
        assert run(*CASE, *single, *keys).outcome == rounded.outcome, keys


def test_a_check_that_the_rounding_spoils_says_so(run):
    """Floats keep too few digits of the misfit to so fast a stream."""
    walls = [f"BOUNDARY.{axis}{end}=periodic" for axis in "xy" for end in ("min", "max")]
    case = ["tiny.par", *walls, "VELOCITY.force=0, 0", "VELOCITY.initial=1 + 1e-4*sin(2*pi*y), 0",
            "OBJECTIVE.type=integral", "OBJECTIVE.integrand=(ux - 1)^2"]
    run(*case, command="check")
    failed = run(*case, *checkpoint(tapePrecision="single"), command="check", expect=3)
    assert "tapePrecision = single" in failed.stderr


def test_ranks_of_a_machine_share_their_files(run):
    job = run("tiny.par", *checkpoint(ranksPerFile=8), ranks=3, expect=75, **at_step(25))
    assert len(list(job.folder.glob("checkpoints/*-state000000010-*"))) == 1
    assert run.resume(job, "tiny.par", ranks=3).outcome == run("tiny.par", ranks=3).outcome


@pytest.mark.parametrize("key,words", [
    ("levels=3", "three levels need an 'archive'"), ("levels=4", "levels"), ("tape=ssd", "disk"),
    ("tapePrecision=half", "single"), ("ranksPerFile=0", "ranksPerFile")])
def test_bad_keys_are_named(run, key, words):
    assert words in run("tiny.par", f"CHECKPOINT.{key}", expect=2).stderr


def test_the_plan_prices_the_settings_and_its_advice_runs(run, tmp_path):
    keys = [*SMALL, *checkpoint(archive=tmp_path / "archive")]
    plan = json.loads(run(*CASE, *keys, command="plan", flags=["--json"]).stdout)
    replays = {tuple(row["keys"].values()): row["replayed_steps"] for row in plan["settings"]}
    assert len(replays) == 8
    for precision in ("double", "single"):
        report = run(*CASE, *keys, *checkpoint(tapePrecision=precision)).summary["checkpoint"]
        assert replays["memory", precision, 2] == report["replayed_steps"]
    advised = run(*CASE, *keys, *checkpoint(**plan["recommended"]["keys"]))
    assert advised.outcome == run(*CASE).outcome
