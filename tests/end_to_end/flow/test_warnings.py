"""Warnings about runs that go on, but will disappoint."""
import re

import pytest


def test_sound_run_is_silent(run):
    assert run("tiny.par", "BOUNDARY.ymax=velocity(1, 0)").stderr == ""


@pytest.mark.parametrize("ranks", [1, 3])
def test_net_flow_through_a_closed_boundary(run, ranks):
    inflow = "BOUNDARY.xmin=velocity(y*(1 - y), 0)"
    message = run("tiny.par", inflow, ranks=ranks).stderr
    assert message.count("net flow of 0.167 into the domain") == 1
    if ranks == 1:
        assert run("tiny.par", inflow, "BOUNDARY.xmax=outflow").stderr == ""
        assert run("tiny.par", inflow, "BOUNDARY.xmax=velocity(y*(1 - y), 0)").stderr == ""


def test_net_flow_that_starts_late(run):
    message = run("tiny.par", "BOUNDARY.xmax=velocity((t > 0.2)*y*(1 - y), 0)").stderr
    assert "out of the domain at t = 0.32" in message


def test_high_cfl_number(run):
    result = run("tiny.par", "GENERAL.dt=0.1", "VELOCITY.viscosity=0.1")
    (cfl, step), = re.findall(r"CFL number is ([\d.]+) at step (\d+)", result.stderr)
    history = result.table("history.csv")["cfl"]
    assert float(cfl) == pytest.approx(history[int(step)], abs=0.005)
    assert max(history[:int(step)], default=0) <= 0.6 < history[int(step)]


def test_adjoint_of_an_unstable_flow(run):
    """Kolmogorov flow, with a disturbance too small to saturate."""
    result = run("eddy.par", "GENERAL.polynomialOrder=5", "GENERAL.dt=0.02", "GENERAL.endTime=42",
                 "VELOCITY.viscosity=0.02", "VELOCITY.force=0.08*sin(2*y), 0",
                 "VELOCITY.initial=sin(2*y), 1e-9*sin(x)", "OBJECTIVE.type=energy")
    norms = result.table("adjoint.csv")["norm"]
    assert norms[-1] > 1000 * norms[0]
    assert result.stderr.count("the adjoint grows exponentially") == 1


@pytest.mark.parametrize("stop,ignored", [
    ("", ["endTime", "steadyTol"]), ("endTime", ["numSteps", "steadyTol"]),
    ("steady", ["endTime"])])
def test_stopping_keys_without_a_say_are_noted(run, stop, ignored):
    result = run("tiny.par", "GENERAL.numSteps=2", "GENERAL.endTime=0.04", "GENERAL.steadyTol=1e9",
                 f"GENERAL.stopAt={stop}")
    assert re.findall(r"note: ignoring (\w+), as", result.stdout) == ignored
    assert ("steady" in result.summary) == (stop == "steady")


@pytest.mark.parametrize("tolerance,reached", [(1e9, True), (1e-9, False)])
def test_summary_says_whether_the_flow_became_steady(run, tolerance, reached):
    result = run("tiny.par", "GENERAL.stopAt=steady", f"GENERAL.steadyTol={tolerance}")
    steady = result.summary["steady"]
    assert steady["reached"] is reached and steady["tolerance"] == tolerance
    assert (steady["change"] < tolerance) == reached != ("is not steady" in result.stderr)
