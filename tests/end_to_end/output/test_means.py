"""[OUTPUT] averageFrom: the means and the stresses, and that each state counts once."""
import json
import signal

import h5py
import numpy as np
import pytest

from harness import at_step, checkpoint

PAIRS = ([0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2])
FROM = "OUTPUT.averageFrom=0.034"
EVERY_STEP = ["GENERAL.stopAt=numSteps", "GENERAL.numSteps=8", "GENERAL.writeInterval=1"]
STREAM = """
[GENERAL]
polynomialOrder = 3
timeStepper = bdf3
dt = 1/256
endTime = 1
[MESH]
elements = 2, 2, 2
x = 0, 1e8
y = 0, 1e8
z = 0, 1e8
[VELOCITY]
viscosity = 1
initial = 1e6, -1e6, 1e6
force = 1e-2, 2e-2, -3e-2
[BOUNDARY]
xmin = periodic
xmax = periodic
ymin = periodic
ymax = periodic
zmin = periodic
zmax = periodic
[OUTPUT]
averageFrom = 0.4
"""


def means(result):
    with h5py.File(result.folder / "fields.h5") as fields:
        return {name: values[...].tobytes() for name, values in fields["mean"].items()}


def states(result, name):
    """Step 0 has the pressure of step 1."""
    later = [result.field(f"/final/{name}", path.name)
             for path in sorted(result.folder.glob("fields0*.h5"))]
    return np.array([later[0] if name == "pressure" else result.field(f"/initial/{name}")] + later)


def average(times, values, start):
    """Of the broken line through the values."""
    start = max(start, times[0])
    first = np.searchsorted(times, start, side="right")
    share = (start - times[first - 1]) / (times[first] - times[first - 1])
    cut = np.concatenate([[(1 - share) * values[first - 1] + share * values[first]],
                          values[first:]])
    lengths = np.diff([start, *times[first:]])
    return np.tensordot(lengths, (cut[1:] + cut[:-1]) / 2, 1) / lengths.sum()


def assert_averages(result, start, *scalars):
    times = result.table("history.csv")["time"]
    expected = {name: average(times, states(result, name), start)
                for name in ("velocity", "pressure", *scalars)}
    fluctuations = states(result, "velocity") - expected["velocity"]
    expected["stresses"] = average(times, fluctuations[..., PAIRS[0]] * fluctuations[..., PAIRS[1]],
                                   start)
    assert means(result).keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(result.field(f"/mean/{name}"), values, rtol=0,
                                   atol=1e-11 * abs(values).max())
    start = max(start, times[0])
    assert result.summary["mean"] == pytest.approx({"from": start, "duration": times[-1] - start})


@pytest.mark.parametrize("case,start,ranks", [
    ("tiny.par", 0.034, 3), ("tiny.par", 0.03, 1), ("tiny.par", 0.0799, 1), ("tiny.par", -1, 1),
    ("variable-step.par", 0.1, 1), ("mixed3d.par", 0.001, 3)])
def test_the_means_are_those_of_the_frames(run, case, start, ranks):
    result = run(case, *EVERY_STEP, f"OUTPUT.averageFrom={start}", "VELOCITY.density=2",
                 ranks=ranks)
    assert_averages(result, start)


def test_a_run_that_starts_later_averages_from_its_start(run):
    earlier = run("tiny.par", FROM)
    assert_averages(run("tiny.par", *EVERY_STEP, FROM,
                        f"GENERAL.startFrom={earlier.folder}/fields.h5"), 0.034)


def test_a_fast_stream_keeps_its_small_fluctuations(run, tmp_path):
    """A velocity that rises by a t over a time T has the variance (a T)^2 / 12. That is 3e-18 of
    the mean square here, whose rounding would hide it."""
    case = tmp_path / "stream.par"
    case.write_text(STREAM)
    result = run(case)
    rise = np.array([1e-2, 2e-2, -3e-2])
    assert abs(result.field("/mean/velocity") - [1e6, -1e6, 1e6] - 0.7 * rise).max() < 1e-6
    expected = rise[PAIRS[0]] * rise[PAIRS[1]] * 0.6**2 / 12
    assert abs(result.field("/mean/stresses") / expected - 1).max() < 1e-3


@pytest.mark.parametrize("case,keys,early", [
    ("tiny.par", ["OUTPUT.averageFrom=5"], True),
    ("tiny.par", ["OUTPUT.averageFrom=0", "GENERAL.numSteps=0"], False),
    ("tiny.par", ["OUTPUT.averageFrom=0.35", "GENERAL.numSteps=35"], False),  # but for rounding
    ("variable-step.par", ["OUTPUT.averageFrom=1e3"], False)])
def test_a_run_that_ends_too_soon_warns_and_has_no_means(run, case, keys, early):
    result = run(case, *keys, "OBJECTIVE.type=energy", "OBJECTIVE.target=")
    assert result.stderr.count("so it gives no means") == 1
    assert result.summary["mean"]["duration"] == 0
    with h5py.File(result.folder / "fields.h5") as fields:
        assert "mean" not in fields
    if early:
        assert "no means" in run(case, *keys, expect=None, **at_step(1, signal.SIGKILL)).stderr


def test_replays_and_checks_leave_the_means_alone(run):
    plain, first = run("tiny.par"), run("tiny.par", FROM)
    assert first.summary["checkpoint"]["replayed_steps"] > 0 and first.stderr == ""
    assert np.array_equal(first.gradient, plain.gradient)
    assert first.summary["checkpoint"]["snapshot_bytes"] == plain.summary["checkpoint"][
        "snapshot_bytes"]
    for keys in (checkpoint(strategy="all"), checkpoint(strategy="resilient", snapshots=6)):
        assert means(run("tiny.par", FROM, *keys)) == means(first)
    assert means(run("tiny.par", FROM, command="check")) == means(first)


@pytest.mark.parametrize("case,step,keys,ranks", [
    ("tiny.par", 26, [], 3), ("tiny.par", 65, [], 1), ("tiny.par", 2, [], 1),
    ("tiny.par", 65, checkpoint(strategy="resilient", snapshots=6, adjointInterval=5), 1),
    ("variable-step.par", 12, checkpoint(stride=5), 1),
    ("mixed3d.par", 9, ["GENERAL.numSteps=40", *checkpoint(stride=3)], 1)])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGUSR1])
def test_a_resume_gives_the_same_bits(run, case, step, keys, ranks, number):
    keys = [*keys, "OUTPUT.averageFrom=0.004"]
    stopped = run(case, *keys, ranks=ranks, expect=None, **at_step(step, number))
    assert stopped.code != 0
    resumed = run.resume(stopped, case, *keys, ranks=ranks)
    assert number == signal.SIGKILL or ("reverse" in resumed.summary["resumed"]) == (step > 40)
    whole = run(case, *keys, ranks=ranks)
    assert resumed.outcome == whole.outcome and resumed.summary["mean"] == whole.summary["mean"]


def test_a_resume_refuses_another_start(run):
    stopped = run("tiny.par", FROM, expect=75, **at_step(15))
    assert "OUTPUT.averageFrom was 0.034" in run.resume(stopped, "tiny.par", expect=2).stderr


def test_a_search_has_the_means_of_its_best_run(run):
    search = run("tiny.par", FROM, "OPTIMIZE.iterations=2", command="optimize")
    assert means(search) == means(run(search.folder / "optimum.par"))
    assert means(search) != means(run("tiny.par", FROM))


def test_a_plan_counts_the_means_on_disk(run):
    def plan(*keys):
        return json.loads(run("tiny.par", *keys, command="plan", flags=["--json"]).stdout)

    assert plan(FROM)["disk_bytes"] > plan()["disk_bytes"]


def test_a_start_that_is_no_number_is_refused(run):
    assert "averageFrom" in run("tiny.par", "OUTPUT.averageFrom=soon", expect=2).stderr
