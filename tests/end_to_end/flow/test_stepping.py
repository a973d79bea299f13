"""How long the steps are, when they start and end, and which of them write fields."""
import shutil

import h5py
import numpy as np
import pytest

from harness import HERE, Result, at_step, checkpoint

QUICK = True
LID = "BOUNDARY.ymax=velocity({}*16*x^2*(1 - x)^2, 0)"
STIR = "VELOCITY.force={0}*(0.5 - y), {0}*(x - 0.5)"
COARSE = ["MESH.elements=3, 2", "GENERAL.polynomialOrder=5", "BOUNDARY.ymax=wall"]
PULSE = "exp(-((t - 0.6)/0.05)^2)"


def energy(result):
    return result.summary["kinetic_energy"]


def frame_times(result):
    times = []
    for path in sorted(result.folder.glob("fields0*.h5")):
        with h5py.File(path) as fields:
            times.append(float(fields.attrs["time"]))
    return times


@pytest.mark.parametrize("ceiling", [1, 1e12, 0])
def test_lid_that_starts_from_rest(run, ceiling):
    """The energy is that of a fixed step of 2e-3."""
    result = run("ramp.par", f"GENERAL.dt={ceiling}")
    assert energy(result) == pytest.approx(0.013638, abs=3e-6)
    assert result.summary["time"] == pytest.approx(2, abs=1e-14)
    assert result.table("history.csv")["cfl"].max() < 0.56
    assert result.stderr == ""


@pytest.mark.parametrize("data", [
    LID.format(1), LID.format("(t > 0.55)"), LID.format(f"3*{PULSE}"), LID.format("sin(2*pi*t)"),
    STIR.format(20), STIR.format("(20*t)"), STIR.format("(20*(t > 0.55))"),
    STIR.format(f"(100*{PULSE})")])
def test_step_heeds_the_data_that_it_will_meet(run, data):
    keys = [*COARSE, "GENERAL.endTime=1", data]
    result = run("ramp.par", *keys)
    fine = run("ramp.par", *keys, "GENERAL.variableDt=no", "GENERAL.dt=1e-3")
    assert result.table("history.csv")["cfl"].max() < 0.6
    assert energy(result) == pytest.approx(energy(fine), rel=0.05)


def test_force_in_balance_costs_no_steps(run):
    keys = [*COARSE, LID.format(1), "GENERAL.endTime=4"]
    plain, heavy = (run("ramp.par", *keys, f"VELOCITY.force=0, {g}").summary["steps"]
                    for g in (0, -100))
    assert heavy < 1.1 * plain


def scaled_steps(run, length=1, speed=1, **how):
    unit = length / speed
    result = run("ramp.par", *COARSE, f"MESH.x=0, {length}", f"MESH.y=0, {length}", "GENERAL.dt=0",
                 "GENERAL.endTime=", "GENERAL.numSteps=30",
                 f"VELOCITY.viscosity={length * speed / 100}",
                 f"BOUNDARY.ymax=velocity({speed}*(t/{unit})^2*sin(pi*x/{length})^2, 0)",
                 f"VELOCITY.force={speed / unit}*sin(t/{unit})*y/{length}, 0", **how)
    return result.table("history.csv")["dt"] / unit


def test_steps_depend_on_neither_units_nor_ranks(run):
    steps = scaled_steps(run)
    for how in {"length": 1e-6, "speed": 1e3}, {"length": 1e6, "speed": 1e-9}, {"ranks": 3}:
        np.testing.assert_allclose(scaled_steps(run, **how), steps, rtol=1e-9)


def test_replays_choose_the_same_steps(run):
    keys = [*COARSE, "GENERAL.endTime=1", LID.format(PULSE), STIR.format("t"),
            "OBJECTIVE.type=energy"]
    replayed = run("ramp.par", *keys, *checkpoint(snapshots=3, stride=7), ranks=3)
    assert replayed.summary["checkpoint"]["replayed_steps"] > 0
    assert replayed.outcome == run("ramp.par", *keys, *checkpoint(strategy="all"), ranks=3).outcome


def test_resumed_run_keeps_looking_ahead(run):
    keys = [*COARSE, "GENERAL.endTime=1", LID.format("t"), "OBJECTIVE.type=energy"]
    suspended = run("ramp.par", *keys, ranks=3, expect=75, **at_step(5))
    assert (run.resume(suspended, "ramp.par", *keys, ranks=3).outcome
            == run("ramp.par", *keys, ranks=3).outcome)


def test_released_run_keeps_its_steps_through_two_resumes(run, tmp_path):
    stored = HERE / "stored" / "variable_step_ramp"
    left = Result(shutil.copytree(stored / "forward_on_1", tmp_path / "out"))
    run.resume(left, stored / "case.par", expect=75, **at_step(1))
    np.testing.assert_allclose(run.resume(left, stored / "case.par").table("history.csv")["dt"],
                               Result(stored / "done").table("history.csv")["dt"], rtol=1e-11)


def test_blow_up_is_caught_without_a_ceiling(run):
    assert "diverged" in run("ramp.par", *COARSE, LID.format(1), "GENERAL.dt=0",
                             "GENERAL.endTime=1e4", "GENERAL.targetCFL=5",
                             "VELOCITY.viscosity=1e-5", expect=1).stderr


def test_data_may_end_after_the_run(run):
    keys = [*COARSE, "GENERAL.dt=0", "GENERAL.endTime=", LID.format("t*sqrt(0.7 - t)")]
    assert run("ramp.par", *keys, "GENERAL.numSteps=2").summary["time"] < 0.7
    assert "not finite" in run("ramp.par", *keys, "GENERAL.numSteps=99", expect=1).stderr


def test_flow_at_rest_without_a_ceiling_steps_by_the_viscous_time(run):
    result = run("ramp.par", *COARSE, "GENERAL.dt=0", "GENERAL.endTime=", "GENERAL.numSteps=3")
    assert result.summary["time"] == pytest.approx(300)


def test_frames_by_time_ignore_the_ceiling(run):
    result = run("ramp.par", *COARSE, LID.format(1), "GENERAL.dt=1e5", "GENERAL.endTime=1",
                 "GENERAL.writeControl=runTime", "GENERAL.writeInterval=0.25")
    times = result.table("history.csv")["time"]
    assert frame_times(result) == [times[times > k / 4 - 1e-12][0] for k in range(1, 5)]


@pytest.mark.parametrize("stop,code", [("endTime=1", 2), ("numSteps=40", 1)])
def test_table_that_ends_early_is_refused_under_any_ceiling(run, tmp_path, stop, code):
    (tmp_path / "short.csv").write_text("time,probe1_u\n0,1\n0.02,1\n")
    result = run("ramp.par", *COARSE, LID.format(1), "GENERAL.dt=1e12", "GENERAL.endTime=",
                 f"GENERAL.{stop}", "OUTPUT.probes=(0.5, 0.5)", "OBJECTIVE.type=tracking",
                 f"OBJECTIVE.target=file({tmp_path / 'short.csv'})", expect=code)
    assert "runs from t = 0 to 0.02, but is needed" in result.stderr


@pytest.mark.parametrize("stop", ["endTime=0.2", "numSteps=20"])
def test_window_within_the_run_is_no_kink_under_any_ceiling(run, stop):
    assert run("ramp.par", *COARSE, LID.format(1), "GENERAL.dt=1e12", "GENERAL.endTime=",
               f"GENERAL.{stop}", "OBJECTIVE.type=dissipation", "OBJECTIVE.window=c, 2*c",
               "PARAMETERS.c=0.02", "ADJOINT.controls=c").stderr == ""


def test_check_of_a_force_ignores_the_ceiling(run):
    def checked(ceiling):
        return run("ramp.par", *COARSE, LID.format(1), f"GENERAL.dt={ceiling}",
                   "GENERAL.endTime=0.1", "OBJECTIVE.type=energy", "ADJOINT.controls=force",
                   command="check").summary["check"]
    assert checked(1e12) == checked(1)


@pytest.mark.parametrize("seconds,count", [(1e-9, 3), (1e6, 0)])
def test_frames_by_the_wall_clock(run, seconds, count):
    result = run("tiny.par", "GENERAL.numSteps=3", "GENERAL.writeControl=elapsedTime",
                 f"GENERAL.writeInterval={seconds}", ranks=3)
    assert len(frame_times(result)) == count


def test_start_from_zero_is_no_restart(run):
    assert run("tiny.par", "GENERAL.startFrom=0").outcome == run("tiny.par").outcome


@pytest.mark.parametrize("variable", ["no", "yes"])
def test_run_that_ends_before_time_zero(run, variable):
    start = run("tiny.par", "GENERAL.numSteps=0").folder / "fields.h5"
    keys = [f"GENERAL.startFrom={start} time=-1", "GENERAL.numSteps=", "GENERAL.dt=0.01",
            f"GENERAL.variableDt={variable}"]
    assert run("tiny.par", *keys, "GENERAL.endTime=-0.9").summary["time"] == pytest.approx(-0.9)
    assert "nothing to do" in run("tiny.par", *keys, "GENERAL.endTime=-2", expect=2).stderr
