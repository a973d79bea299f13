"""Checkpointing changes the cost of a gradient, and never its bits."""
from math import comb

import pytest


def revolve_steps(steps, snapshots):
    repeats = next(t for t in range(steps + 1) if comb(snapshots + t, t) >= steps)
    return repeats * steps - (comb(snapshots + repeats, repeats - 1) if repeats else 0)


def checkpoint(**keys):
    return [f"CHECKPOINT.{key}={value}" for key, value in keys.items()]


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
        assert report["replayed_steps"] == sum(revolve_steps(q, 3) for q in report["strides"])


@pytest.mark.parametrize("method", ["discrete", "continuous"])
@pytest.mark.parametrize("variable", ["no", "yes"])
@pytest.mark.parametrize("stepper", ["bdf1", "bdf2", "bdf3"])
def test_every_state_restarts_exactly(run, stepper, variable, method):
    overrides = [f"GENERAL.timeStepper={stepper}", f"GENERAL.variableDt={variable}",
                 "GENERAL.targetCFL=0.2", f"ADJOINT.method={method}"]
    wanted = run("mixed2d.par", *overrides, *checkpoint(strategy="all")).gradient
    found = run("mixed2d.par", *overrides, *checkpoint(stride=5, snapshots=4)).gradient
    assert found.tobytes() == wanted.tobytes()
