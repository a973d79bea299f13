"""Checkpointing changes the cost of a gradient, and never its bits."""
from math import comb

import pytest

from harness import checkpoint


def revolve_steps(steps, snapshots):
    repeats = next(t for t in range(steps + 1) if comb(snapshots + t, t) >= steps)
    return repeats * steps - (comb(snapshots + repeats, repeats - 1) if repeats else 0)


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("case,overrides", [
    ("mixed2d.par", ["ADJOINT.method=continuous"]), ("mixed3d.par", [])], ids=str)
def test_same_bits_and_least_replays(run, case, overrides, ranks):
    def gradient(**keys):
        result = run(case, *overrides, *checkpoint(**keys), ranks=ranks)
        report = result.summary["checkpoint"]
        assert report["replayed_steps"] == report["predicted_replayed_steps"]
        assert not (result.folder / "checkpoints").exists()
        return result.gradient.tobytes(), report

    wanted, report = gradient(strategy="all")
    steps = sum(report["strides"])
    assert report["replayed_steps"] == 0

    found, report = gradient(strategy="offline", schedule="revolve", snapshots=3)
    assert found == wanted
    assert report["replayed_steps"] == revolve_steps(steps, 3) - (steps - 1)

    for stride in [1, 7, 10, 1000, "auto"]:
        found, report = gradient(schedule="revolve", snapshots=3, stride=stride)
        assert found == wanted
        assert sum(report["strides"]) == steps
        assert stride == "auto" or max(report["strides"]) == min(stride, steps)
        # The first sweep has taken its share of the tail's schedule.
        without_tail = sum(revolve_steps(q, 3) for q in report["strides"])
        assert (report["replayed_steps"] < without_tail if stride == "auto" else
                report["replayed_steps"] == without_tail - (min(stride, steps) - 1))


@pytest.mark.parametrize("ranks", [1, 3])
def test_by_default_a_run_whose_tape_fits_replays_nothing(run, ranks):
    result = run("mixed2d.par", ranks=ranks)
    assert result.summary["checkpoint"]["replayed_steps"] == 0
    assert result.outcome == run("mixed2d.par", *checkpoint(strategy="all"), ranks=ranks).outcome


# The mesh has four columns of elements: three ranks share them unevenly, and a fifth gets none.
@pytest.mark.parametrize("ranks", [1, 3, 5])
def test_same_bits_under_every_strategy_and_tier(run, tmp_path, ranks):
    archive = tmp_path / "the archive"
    tiers = [{}, {"archive": archive}, {"compression": "lossless"},
             {"archive": archive, "compression": "lossless"}]
    choices = [{"strategy": "offline"}, {"strategy": "online"}]
    for tier in tiers if ranks == 3 else tiers[-1:]:
        choices += [{"stride": 7, **tier},
                    {"strategy": "resilient", "maxDistance": 11, "adjointInterval": 4, **tier}]
    wanted = run("mixed2d.par", *checkpoint(strategy="all"), ranks=ranks).outcome
    for keys in choices:
        result = run("mixed2d.par", *checkpoint(snapshots=3, **keys), ranks=ranks)
        report = result.summary["checkpoint"]
        assert result.outcome == wanted, keys
        assert report["replayed_steps"] == report["predicted_replayed_steps"] > 0
        assert not list(archive.glob("*"))
        if "compression" in keys:
            assert report["stored_bytes"] < report["written_bytes"]


def test_memory_is_a_hard_budget(run):
    report = run("mixed2d.par", *checkpoint(memory="100kB", stride=15)).summary["checkpoint"]
    assert 100000 - report["snapshot_bytes"] < report["peak_memory_bytes"] <= 100000
    refused = run("mixed2d.par", *checkpoint(memory="10kB"), expect=2)
    assert "memory" in refused.stderr and not list(refused.folder.glob("[a-z]*"))


def test_bounds_on_the_stride_and_the_disk(run):
    wanted = run("mixed2d.par").gradient.tobytes()
    result = run("mixed2d.par", *checkpoint(maxStride=4))
    assert max(result.summary["checkpoint"]["strides"]) == 4
    assert result.gradient.tobytes() == wanted
    result = run("mixed2d.par", *checkpoint(stride=2, diskLimit="150kB"))
    assert result.summary["checkpoint"]["strides"][-1] > 2 and "limit" in result.stderr
    assert result.gradient.tobytes() == wanted


@pytest.mark.parametrize("method", ["discrete", "continuous"])
@pytest.mark.parametrize("variable", ["no", "yes"])
@pytest.mark.parametrize("stepper", ["bdf1", "bdf2", "bdf3"])
def test_every_state_restarts_exactly(run, stepper, variable, method):
    overrides = [f"GENERAL.timeStepper={stepper}", f"GENERAL.variableDt={variable}",
                 "GENERAL.targetCFL=0.2", f"ADJOINT.method={method}"]
    wanted = run("mixed2d.par", *overrides, *checkpoint(strategy="all")).gradient
    found = run("mixed2d.par", *overrides, *checkpoint(stride=5, snapshots=4)).gradient
    assert found.tobytes() == wanted.tobytes()
