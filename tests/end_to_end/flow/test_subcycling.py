"""Subcycled convection (OIFS): the flow, its gradients and its modes."""
import re

import numpy as np
import pytest

from harness import assert_exact_gradient, at_step, checkpoint

OIFS = "GENERAL.extrapolation=oifs"
TWO = "GENERAL.subCyclingSteps=2"
CHANNEL = ["GENERAL.timeStepper=bdf2", "GENERAL.dt=0.05", "GENERAL.numSteps=20"]
VARIABLE = ["GENERAL.variableDt=yes", "GENERAL.dt=1"]
ITERATIVE = ["GENERAL.solver=iterative", "VELOCITY.residualTol=1e-13", "PRESSURE.residualTol=1e-13"]
BENT = ["MESH.map=x + 0.08*sin(pi*x/2)*sin(2*pi*y), y + 0.06*sin(pi*x)*sin(pi*y)", *ITERATIVE]


def test_an_inflow_above_a_cfl_number_of_two_gets_no_warning(run):
    result = run("channel.par", *CHANNEL, OIFS, "GENERAL.targetCFL=3.5")
    assert result.table("history.csv")["cfl"].max() > 2 and result.stderr == ""


def test_a_scalar_that_is_given_at_an_inflow_is_stable(run):
    def dye(*steps):
        return run("channel.par", *CHANNEL, *steps, "SCALAR01.diffusivity=0.02",
                   "SCALAR01_BOUNDARY.xmin=value(sin(t)^2*y)").field("/final/scalar01")

    subcycled = dye(TWO, "GENERAL.numSteps=80")
    assert abs(subcycled - dye("GENERAL.dt=0.005", "GENERAL.numSteps=800")).max() < 0.03


def test_a_scalar_that_is_not_given_at_an_inflow_is_carried_there(run):
    """A uniform stream carries x - t exactly, unless a node is held still."""
    result = run("channel.par", *CHANNEL, TWO, "GENERAL.numSteps=3", "VELOCITY.initial=1, 0",
                 "BOUNDARY.xmin=velocity(1, 0)", "BOUNDARY.ymin=symmetry", "SCALAR01.initial=x",
                 "SCALAR01.diffusivity=0.02", "SCALAR01_BOUNDARY.xmin=flux(-0.02)",
                 "SCALAR01_BOUNDARY.xmax=flux(0.02)")
    x = result.field("/mesh/points")[:, 0]
    np.testing.assert_allclose(result.field("/final/scalar01"), x - 0.15, rtol=0, atol=1e-11)


@pytest.mark.parametrize("target,count", [(0.5, 1), (2.09, 1), (2.11, 2), (4, 2), (4.2, 3)])
def test_the_target_sets_the_substeps(run, target, count):
    def energy(*keys):
        return run("tiny.par", "OBJECTIVE.type=", "GENERAL.dt=0.1", "GENERAL.numSteps=3",
                   f"GENERAL.targetCFL={target}", *keys).summary["kinetic_energy"]

    assert energy(OIFS) == energy("GENERAL.subCyclingSteps=auto")
    assert energy(OIFS) == energy(f"GENERAL.subCyclingSteps={count}")
    assert energy(OIFS) != energy(OIFS, f"GENERAL.subCyclingSteps={count + 1}")


@pytest.mark.parametrize("variable", [False, True])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_order_in_time(run, order, variable):
    """A force makes u = t^4 sin(y), v = t^4 exact, with nothing to get wrong in the first steps."""
    def error(scale):
        result = run("eddy.par", OIFS, f"GENERAL.timeStepper=bdf{order}", "VELOCITY.initial=",
                     "GENERAL.polynomialOrder=10", "MESH.elements=1,4", "GENERAL.endTime=1",
                     "VELOCITY.force=(4*t^3 + 0.05*t^4)*sin(y) + t^8*cos(y), 4*t^3",
                     f"GENERAL.dt={0.01 * scale}", f"GENERAL.variableDt={variable}",
                     f"GENERAL.targetCFL={0.05 * scale}")
        steps = result.table("history.csv")["dt"]
        assert (steps[-2] < 0.6 * steps.max()) == variable
        y = result.field("/mesh/points")[:, 1]
        return abs(result.field("/final/velocity")[:, 0] - np.sin(y)).max()

    assert np.log2(error(1) / error(0.5)) == pytest.approx(order, abs=0.1)


@pytest.mark.parametrize("keys,ranks", [
    (["GENERAL.timeStepper=bdf1"], 1),
    (["GENERAL.timeStepper=bdf2", "GENERAL.dealiasing=no"], 1),
    ([], 3),
    ([*VARIABLE, "GENERAL.targetCFL=2"], 1),
    (BENT, 1),
    ([*BENT, *VARIABLE, "GENERAL.targetCFL=2", "ADJOINT.controls=initial, inflow"], 3)],
    ids=["bdf1", "aliased", "bdf3", "variable", "curved", "all"])
def test_the_gradient_by_every_control(run, keys, ranks):
    checked = run("controls.par", TWO, "GENERAL.dt=0.15", "GENERAL.numSteps=5",
                  "OBJECTIVE.type=dissipation", "OBJECTIVE.weight=1 + x*sin(pulse*t)", *keys,
                  command="check", ranks=ranks)
    assert_exact_gradient(checked)


@pytest.mark.parametrize("keys,ranks", [
    ([], 1),
    ([*VARIABLE, "GENERAL.targetCFL=1.5", "OBJECTIVE.field=temperature",
      "TEMPERATURE_BOUNDARY.ymax=value(inflow*x)",
      "ADJOINT.controls=initial, initialTemperature, boundary, inflow, capacity"], 3)])
def test_the_gradient_with_scalars_and_reactions(run, keys, ranks):
    checked = run("reacting.par", TWO, "GENERAL.dt=0.08", "GENERAL.numSteps=5", *keys,
                  command="check", ranks=ranks)
    assert_exact_gradient(checked)


def test_the_gradient_in_three_dimensions(run):
    checked = run("mixed3d.par", OIFS, "GENERAL.dt=0.1", "GENERAL.numSteps=4",
                  "GENERAL.polynomialOrder=3", "ADJOINT.controls=initial, boundary, viscosity",
                  command="check", ranks=3)
    assert_exact_gradient(checked)


@pytest.mark.parametrize("keys,ranks", [([], 3), (["GENERAL.timeStepper=bdf2", *ITERATIVE], 1),
                                        ([*VARIABLE, "GENERAL.targetCFL=1"], 1)],
                         ids=["fixed", "iterative", "variable"])
def test_the_same_bits_under_every_strategy_and_across_resumes(run, tmp_path, keys, ranks):
    case = ["tiny.par", TWO, "GENERAL.dt=0.1", "GENERAL.numSteps=20",
            "ADJOINT.controls=initial, viscosity", *keys]
    wanted = run(*case, *checkpoint(strategy="all"), ranks=ranks).outcome
    for choice in [{"strategy": "offline"}, {"strategy": "online"}, {"schedule": "revolve"},
                   {"strategy": "resilient", "maxDistance": 8}]:
        assert run(*case, *checkpoint(**choice), ranks=ranks).outcome == wanted, choice
    suspensions = ""
    while (result := run(*case, out=tmp_path / "out", flags=["--resume"], ranks=ranks, expect=None,
                         **at_step(14))).code == 75:
        suspensions += result.stderr
        assert suspensions.count("suspended") < 20
    assert "forward sweep" in suspensions and "reverse sweep" in suspensions
    assert result.outcome == wanted


def test_other_substeps_are_another_run(run):
    suspended = run("tiny.par", TWO, expect=75, **at_step(5))
    message = run.resume(suspended, "tiny.par", "GENERAL.subCyclingSteps=3", expect=2).stderr
    assert "GENERAL.subCyclingSteps was 2, and is now 3" in message


@pytest.mark.parametrize("stepper,ranks", [("bdf2", 1), ("bdf3", 3)])
def test_the_modes_of_a_uniform_stream(run, stepper, ranks):
    result = run("stream.par", TWO, f"GENERAL.timeStepper={stepper}", "GENERAL.dt=0.1",
                 "MODES.count=3", command="eigen", ranks=ranks)
    direct = result.values()
    assert direct == pytest.approx([0, -0.1, -0.2 + 1j], abs=2e-3)
    assert result.values("adjoint_eigenvalues") == pytest.approx(direct, abs=1e-7)


def test_poiseuille_growth(run):
    result = run("poiseuille-growth.par", OIFS, "GENERAL.dt=0.1", "MESH.elements=1,4",
                 "MODES.tolerance=1e-4", "MODES.subspace=6", command="growth")
    growth = result.summary["growth"]
    assert growth == pytest.approx(20.362517, rel=1e-2)
    assert result.norm(result.field("/modes/growth1/final"))**2 == pytest.approx(growth, rel=1e-10)


def test_too_few_substeps_are_warned_of_and_blamed(run):
    case = ["channel.par", OIFS, "GENERAL.timeStepper=bdf2", "GENERAL.dt=0.15",
            "GENERAL.numSteps=30"]
    message = run(*case, expect=1).stderr
    assert re.search(r"CFL number is 5\.\d+ at step 0, and above 2\.3 .* lower dt, or set "
                     r"subCyclingSteps to 3 or more", message)
    assert re.search(r"diverged at step .* lower dt, raise subCyclingSteps", message)
    assert run(*case, "GENERAL.subCyclingSteps=4").stderr == ""


@pytest.mark.parametrize("lines,line,cause", [
    ("extrapolation = characteristics", 4, "oifs"),
    ("subCyclingSteps = -1", 4, "subCyclingSteps"),
    ("subCyclingSteps = 1.5", 4, "subCyclingSteps"),
    ("extrapolation = standard\nsubCyclingSteps = 2", 5, "takes no substeps"),
    ("extrapolation = oifs\ntargetCFL = 1e12", 5, "the most is 1000"),
    ("extrapolation = oifs\n[ADJOINT]\nmethod = continuous", 6, "no continuous adjoint"),
    ("subCyclingSteps = n\n[PARAMETERS]\nn = 2\n[ADJOINT]\ncontrols = n", 8, "subCyclingSteps")])
def test_refusals(run, tmp_path, lines, line, cause):
    case = tmp_path / "a.par"
    case.write_text(f"[GENERAL]\ndt = 0.1\nnumSteps = 1\n{lines}\n[MESH]\nelements = 1, 1\n"
                    "[VELOCITY]\nviscosity = 1\n[OBJECTIVE]\ntype = energy\n")
    message = run(case, expect=2).stderr
    assert f"a.par:{line}:" in message and cause in message
