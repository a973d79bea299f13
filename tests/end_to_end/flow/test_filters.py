"""The filters, hpfrt and explicit: the flow, its gradients and its modes."""
import numpy as np
import pytest
from numpy.polynomial.legendre import Legendre

from harness import assert_exact_gradient, at_step, checkpoint


def general(keys):
    return ["GENERAL." + key for key in keys.split()]


HPFRT = general("filtering=hpfrt filterWeight=10 filterModes=2")
EXPLICIT = general("filtering=explicit filterWeight=0.05 filterCutoffRatio=0.65")
STRONG = general("filtering=explicit filterWeight=1 filterModes=2")
FREE = general("constFlowRate=none")
VARIABLE = general("variableDt=yes targetCFL=0.15")
ITERATIVE = ["GENERAL.solver=iterative", "VELOCITY.residualTol=1e-13", "PRESSURE.residualTol=1e-13"]
HEAT = "TEMPERATURE.residualTol=1e-13"
HILL = ["MESH.map=x + 0.05*sin(pi*x)*y, y + 0.1*(1 - y)*cos(pi*x)", *ITERATIVE, HEAT]
both_filters = pytest.mark.parametrize("keys", [HPFRT, STRONG], ids=["hpfrt", "explicit"])


@pytest.mark.parametrize("kind", ["hpfrt", "explicit"])
def test_what_a_step_takes_from_each_mode_in_three_dimensions(run, kind):
    """A scalar at rest, in one element, with a product of modes 4, 3 and 1."""
    modes = [Legendre.basis(k) - (Legendre.basis(k - 2) if kind == "explicit" and k > 1 else 0)
             for k in (4, 3, 1)]
    powers = [enumerate(mode.convert(kind=np.polynomial.Polynomial).coef) for mode in modes]
    text = "*".join("(" + " + ".join(f"({c})*{axis}^{n}" for n, c in terms) + ")"
                    for axis, terms in zip("xyz", powers))
    result = run("tiny.par", "OBJECTIVE.type=", "MESH.elements=1,1,1", "VELOCITY.initial=",
                 "VELOCITY.force=",
                 *(f"MESH.{axis}=-1,1" for axis in "xyz"), "BOUNDARY.ymax=wall",
                 *general("polynomialOrder=4 dt=0.1 numSteps=1 filterWeight=0.5 filterModes=2"),
                 f"GENERAL.filtering={kind}", "SCALAR01.diffusivity=1e-20", "SCALAR01.density=2",
                 f"SCALAR01.initial={text}")
    kept = (1 - 0.5) * (1 - 0.5 / 4) if kind == "explicit" else 1 - 0.1 * 0.5 / 2
    np.testing.assert_allclose(result.field("/final/scalar01"),
                               kept * result.field("/initial/scalar01"), rtol=0, atol=1e-13)


def test_walls_stay_exactly_at_rest(run):
    result = run("mixed3d.par", "OBJECTIVE.type=", "GENERAL.numSteps=2", "BOUNDARY.ymin=wall",
                 "GENERAL.polynomialOrder=7", *STRONG, ranks=3)
    y = result.field("/mesh/points")[:, 1]
    assert not result.field("/final/velocity")[y == y.min()].any()


@pytest.mark.parametrize("keys,modes", [
    ("filterCutoffRatio=0.7", 2), ("filterCutoffRatio=0.95", 1), ("filterCutoffRatio=0.995", 0),
    ("filterModes=2 filterWeight=0", 0)])
def test_what_the_keys_come_to(run, keys, modes):
    def energy(keys):
        return run("conveyed.par", "GENERAL.filterWeight=5",
                   *general(keys)).summary["kinetic_energy"]

    found = energy("filtering=hpfrt " + keys)
    assert (found == energy("filtering=none")) == (modes == 0)
    assert modes == 0 or found == energy(f"filtering=hpfrt filterModes={modes}")


@both_filters
@pytest.mark.parametrize("others,ranks", [
    ([*FREE, "ADJOINT.controls=initial, boundary, conductivity, belt, Re, capacity"], 1),
    ([*VARIABLE, "GENERAL.timeStepper=bdf2"], 3),
    (["GENERAL.subCyclingSteps=2", "GENERAL.dt=0.05"], 1),
    (HILL, 1),
    ([*HILL, "GENERAL.numSteps=4", "ADJOINT.controls=boundary, viscosity"], 3)],
    ids=["forced", "variable", "subcycled", "curved", "curved and shared"])
def test_the_gradient_by_every_control(run, keys, others, ranks):
    assert_exact_gradient(run("conveyed.par", *keys, *others, command="check", ranks=ranks))


@both_filters
def test_the_gradient_in_three_dimensions(run, keys):
    checked = run("mixed3d.par", *keys, *general("numSteps=4 polynomialOrder=3"),
                  "ADJOINT.controls=initial, boundary, viscosity", command="check",
                  ranks=3)
    assert_exact_gradient(checked)


@both_filters
def test_the_same_bits_from_any_strategy_and_after_a_resume(run, keys):
    case = ["conveyed.par", *keys, "GENERAL.numSteps=12"]
    wanted = run(*case, *checkpoint(strategy="all"), ranks=3).outcome
    assert run(*case, *checkpoint(strategy="online", snapshots=3), ranks=3).outcome == wanted
    case += checkpoint(stride=5, snapshots=2)
    for step in (8, 16):
        stopped = run(*case, ranks=3, expect=75, **at_step(step))
        assert run.resume(stopped, *case, ranks=3).outcome == wanted


@both_filters
def test_the_modes_and_their_adjoints_feel_the_filter(run, keys):
    case = ["conveyed.par", *FREE, "GENERAL.numSteps=100", "ADJOINT.controls=", "MODES.count=2"]
    plain, filtered = (run(*case, *more, command="eigen").summary for more in ([], keys))
    assert np.allclose(filtered["eigenvalues"], filtered["adjoint_eigenvalues"], rtol=0, atol=1e-7)
    assert not np.allclose(filtered["eigenvalues"], plain["eigenvalues"], rtol=0, atol=1e-4)


def test_keys_that_are_switched_off_have_no_effect(run):
    keys = general("filtering=no filterWeight=Re filterModes=99 meanVolumetricFlow=belt")
    case = ["conveyed.par", *FREE, "ADJOINT.controls=Re"]
    stopped = run(*case, expect=75, **at_step(3))
    resumed = run.resume(stopped, *case, *keys)
    assert resumed.outcome == run(*case).outcome
    note, = (line for line in resumed.stdout.splitlines() if "ignoring keys" in line)
    assert "GENERAL.filterWeight" in note and "GENERAL.meanVelocity" in note


@pytest.mark.parametrize("before,after", [(HPFRT, []), ([], HPFRT), (EXPLICIT, STRONG)])
def test_a_resume_keeps_the_filter(run, before, after):
    stopped = run("conveyed.par", *before, expect=75, **at_step(3))
    refused = run.resume(stopped, "conveyed.par", *after, expect=2)
    assert "GENERAL.filterWeight was" in refused.stderr


@pytest.mark.parametrize("keys,message", [
    (general("filtering=smooth"), "filtering=smooth: filtering: "),
    (general("filtering=hpfrt filterModes=1"), "filtering: needs 'filterWeight'"),
    (general("filtering=hpfrt filterWeight=1"), "needs 'filterModes' or 'filterCutoffRatio'"),
    (EXPLICIT + general("filterModes=2"), "filterCutoffRatio: 'filterModes' is given too"),
    (HPFRT + general("filterWeight=-1"), "filterWeight: must not be negative"),
    (EXPLICIT + general("filterWeight=10"), "filterWeight: must be at most 1"),
    (HPFRT + general("filterModes=0"), "filterModes=0: filterModes: "),
    (HPFRT + general("filterModes=5"), "filterModes=5: filterModes: "),
    (STRONG + general("filterModes=4"), "filterModes=4: filterModes: "),
    (EXPLICIT + general("filterCutoffRatio=65"), "filterCutoffRatio: must be at most 1"),
    (EXPLICIT + general("filterCutoffRatio=0.2"), "it would filter 4 modes"),
    (HPFRT + general("filterWeight=Re"),
     "'Re' cannot be a control: [GENERAL] filterWeight uses it"),
    (EXPLICIT + ["ADJOINT.method=continuous"], "no sound form for 'filtering = explicit'")])
def test_refusals(run, keys, message):
    assert message in run("conveyed.par", *keys, expect=2).stderr
