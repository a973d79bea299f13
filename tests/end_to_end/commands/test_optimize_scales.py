"""A search does not depend on its case's units, or trip over steps that follow its controls."""
import numpy as np
import pytest

TO_A_TIME = ["variable-step.par", "GENERAL.numSteps=", "GENERAL.endTime=2.5"]


@pytest.mark.parametrize("start,ranks", [(0.5, 1), (2, 3)])
def test_variable_steps_up_to_a_time(run, start, ranks):
    """Short fixed steps find a = 0.991. The variable ones are up to a hundred times as long."""
    keys, how = [*TO_A_TIME, f"PARAMETERS.a={start}"], {"command": "optimize", "ranks": ranks}
    result = run(*keys, **how)
    found = result.summary["optimize"]
    assert found["stop"] == "tolerance" and found["evaluations"] < 15
    assert found["controls"]["a"] == pytest.approx(0.991, abs=0.03)
    assert found["objective"] < 0.95 * found["first_objective"] and result.stderr == ""
    again = run(result.folder / "optimum.par").summary
    assert again["objective"] == pytest.approx(found["objective"], rel=1e-12)
    assert abs(again["gradient"]["parameters"]["a"]) < 1e-8

    halfway = run(*keys, "OPTIMIZE.iterations=2", **how)
    resumed = run.resume(halfway, *keys, **how)
    assert "resuming after 2" in resumed.stdout and resumed.outcome == result.outcome


def test_start_within_the_error_of_the_steps_is_not_made_worse(run):
    result = run(*TO_A_TIME, command="optimize")
    found = result.summary["optimize"]
    assert found["stop"] == "stalled" and found["objective"] < found["first_objective"]
    assert "lower targetCFL" in result.stderr
    assert run(*TO_A_TIME, "GENERAL.targetCFL=0.03",
               command="optimize").summary["optimize"]["stop"] == "tolerance"


def test_variable_steps_with_a_field_as_the_control(run):
    found = run(*TO_A_TIME, "GENERAL.endTime=0.5", "ADJOINT.controls=initial",
                "OPTIMIZE.tolerance=1e-4", "OPTIMIZE.iterations=200",
                command="optimize").summary["optimize"]
    assert found["stop"] == "tolerance" and found["objective"] < 0.7 * found["first_objective"]


def test_length_that_follows_the_controls_is_named(run):
    refused = run("variable-step.par", command="optimize", expect=2)
    assert all(word in refused.stderr for word in ("variableDt", "numSteps", "endTime"))
    warned = run("variable-step.par", "OBJECTIVE.type=dissipation", "OBJECTIVE.target=",
                 "OPTIMIZE.iterations=1", command="optimize", out=refused.folder)
    assert "length changes with the controls" in warned.stderr
    capped = run("variable-step.par", "GENERAL.dt=0.005", command="optimize")
    assert capped.stderr == "" and capped.summary["optimize"]["gradient_reduction"] < 1e-6


def in_units(length, speed):
    return ["twin.par", f"PARAMETERS.L={length}", f"PARAMETERS.U={speed}", "MESH.x=0, L",
            "MESH.y=0, L", "GENERAL.dt=0.02*L/U", "GENERAL.numSteps=5", "OUTPUT.probes=",
            "VELOCITY.viscosity=0.05*L*U", "VELOCITY.initial=", "PARAMETERS.lidSpeed=U",
            "PARAMETERS.push=0", "OBJECTIVE.type=tracking",
            "BOUNDARY.ymax=velocity(lidSpeed*16*(x/L)^2*(1 - x/L)^2, 0)",
            "OBJECTIVE.target=U*(y/L)^2, U*x/L", "OPTIMIZE.iterations=3"]


@pytest.mark.parametrize("keys", [
    ["ADJOINT.controls=initial, force, boundary, viscosity"],
    ["ADJOINT.controls=force, boundary", "PARAMETERS.lidSpeed=0"]], ids=["moving", "at rest"])
def test_path_has_no_units(run, keys):
    def path(length, speed):
        table = run(*in_units(length, speed), *keys, command="optimize").table("iterations.csv")
        return table["objective"] / (length**3 * speed), table["evaluations"]

    wanted = path(1, 1)
    assert wanted[0][-1] < 0.9 * wanted[0][0]
    for length, speed in ((1e-6, 1e3), (1e6, 1e-9), (1e-6, 1e-9)):
        np.testing.assert_allclose(path(length, speed), wanted, rtol=1e-6)


@pytest.mark.parametrize("length,speed", [(1, 1e-5), (1e-6, 1e2)])
def test_parameter_that_starts_at_zero_may_have_any_size(run, length, speed):
    """The best force is about half of the most that the tanh allows."""
    def best(length, speed):
        found = run(*in_units(length, speed), "ADJOINT.controls=push", "OPTIMIZE.iterations=20",
                    "VELOCITY.force=4*U^2/L*y/L*tanh(push*L/U^2), 0",
                    "OBJECTIVE.target=U*(y/L)^2/20, 0", command="optimize").summary["optimize"]
        assert found["stop"] == "tolerance"
        return found["controls"]["push"] * length / speed**2

    assert best(length, speed) == pytest.approx(best(1, 1), rel=1e-5)
