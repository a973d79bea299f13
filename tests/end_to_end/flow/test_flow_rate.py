"""A fixed flow rate: the flow, its gradients and its modes."""
import numpy as np
import pytest

from harness import assert_exact_gradient, at_step, checkpoint
from nek_formats import REFERENCE, needs_reference

VARIABLE = ["GENERAL.variableDt=yes", "GENERAL.targetCFL=0.15"]
ITERATIVE = ["GENERAL.solver=iterative", "VELOCITY.residualTol=1e-13", "PRESSURE.residualTol=1e-13"]
HILL = "MESH.map=x + 0.05*sin(pi*x)*y, y + 0.1*(1 - y)*cos(pi*x)"
TIGHT_HILL = [HILL, *ITERATIVE, "TEMPERATURE.residualTol=1e-13"]
VOLUMETRIC = ["GENERAL.meanVelocity=", "GENERAL.meanVolumetricFlow=bulk/2", "MESH.y=0, 0.6"]
FORCE = ["OBJECTIVE.type=force", "OBJECTIVE.weight=", "OBJECTIVE.boundary=ymin",
         "OBJECTIVE.direction=1, 0.5"]


def mean(result, name="/final/velocity"):
    return np.average(result.field(name), axis=0, weights=result.field("/mesh/mass"))


@pytest.mark.parametrize("axis,across", ["xy", "yz", "zx"])
def test_the_force_that_drives_poiseuille_flow(run, axis, across):
    """A slab 2 wide and 5 deep, with a mean velocity U of 0.7. The force is 3 nu U."""
    third, = set("xyz") - {axis, across}
    result = run("driven.par", "MESH.elements=3,3,3", "GENERAL.polynomialOrder=3",
                 f"MESH.{axis}=1,4", f"MESH.{across}=-1,1", f"MESH.{third}=0,5",
                 *(f"BOUNDARY.{name}{end}={'wall' if name == across else 'periodic'}"
                   for name in "xyz" for end in ("min", "max")),
                 "VELOCITY.initial=", "VELOCITY.viscosity=4", "VELOCITY.density=2",
                 f"GENERAL.constFlowRate={axis}", "GENERAL.meanVelocity=", "GENERAL.dt=0.05",
                 "GENERAL.meanVolumetricFlow=7", "GENERAL.numSteps=60", ranks=3)
    force = result.table("history.csv")["driving_force"]
    assert force[0] == 0 and force[-1] == pytest.approx(3 * 2 * 0.7, rel=1e-10)
    assert mean(result) == pytest.approx([0.7 * (name == axis) for name in "xyz"], abs=1e-13)


def test_the_driving_force_given_as_a_force_makes_the_same_step(run):
    case = ["conveyed.par", *TIGHT_HILL, "GENERAL.numSteps=1"]
    held = run(*case)
    force = held.table("history.csv")["driving_force"][1]
    forced = run(*case, "GENERAL.constFlowRate=none", f"VELOCITY.force=0.2*belt*y + {force}, temp")
    for name in ("/final/velocity", "/final/pressure"):
        np.testing.assert_allclose(forced.field(name), held.field(name), rtol=0, atol=1e-9)


@needs_reference
def test_a_pipe_from_a_mesh_file(run):
    result = run(REFERENCE / "pipe.par", "GENERAL.polynomialOrder=3", "GENERAL.numSteps=1",
                 "GENERAL.constFlowRate=z", "GENERAL.meanVolumetricFlow=pi/4", ranks=3)
    assert mean(result)[2] == pytest.approx(1, rel=1e-3)


def test_a_variable_step_foresees_a_start_from_rest(run):
    result = run("driven.par", "VELOCITY.initial=", "GENERAL.variableDt=yes", "GENERAL.dt=0",
                 "GENERAL.numSteps=20")
    assert 0.3 < result.table("history.csv")["cfl"].max() < 0.55


@pytest.mark.parametrize("keys,ranks", [
    (["GENERAL.timeStepper=bdf1", "OBJECTIVE.type=energy"], 1),
    ([*VARIABLE, *VOLUMETRIC], 3),
    (["GENERAL.subCyclingSteps=2", "GENERAL.dt=0.05"], 1),
    ([*TIGHT_HILL, *FORCE], 1),
    ([*TIGHT_HILL, *FORCE, *VARIABLE, "GENERAL.timeStepper=bdf2", "GENERAL.numSteps=4",
      "ADJOINT.controls=boundary, viscosity, bulk"], 3),
    (["ADJOINT.controls=bulk"], 1)],
    ids=["bdf1", "variable", "subcycled", "curved", "all", "alone"])
def test_the_gradient_by_every_control(run, keys, ranks):
    assert_exact_gradient(run("conveyed.par", *keys, command="check", ranks=ranks))


@pytest.mark.parametrize("keys,ranks", [
    (["OBJECTIVE.type=energy", HILL, "GENERAL.polynomialOrder=6"], 1),
    (["OBJECTIVE.type=energy", "ADJOINT.controls=bulk", *VOLUMETRIC], 3),
    (["GENERAL.filtering=hpfrt", "GENERAL.filterWeight=10", "GENERAL.filterModes=2"], 1),
    ([*FORCE, "OBJECTIVE.window=0.04, 1", HILL], 1)],
    ids=["curved", "volumetric", "filtered", "force"])
def test_the_continuous_gradient_converges_to_the_discrete_one(run, keys, ranks):
    def derivatives(steps, method):
        result = run("conveyed.par", *keys, f"GENERAL.dt={0.12 / steps}",
                     f"GENERAL.numSteps={steps}", f"ADJOINT.method={method}", ranks=ranks)
        numbers = result.summary["gradient"]["parameters"]
        fields = ("initial", "force", "boundary") if len(numbers) > 1 else ()
        return {**numbers, **{name: result.field(f"/gradient/{name}") for name in fields}}

    def gaps(steps):
        exact, found = (derivatives(steps, method) for method in ("discrete", "continuous"))
        return {key: np.linalg.norm(found[key] - exact[key]) / np.linalg.norm(exact[key])
                for key in exact}

    coarse, fine = gaps(120), gaps(480)
    print({key: f"{coarse[key]:.1e} {fine[key]:.1e}" for key in fine})
    assert all(fine[key] < max(coarse[key] / 3, 1e-4) for key in fine)


@pytest.mark.parametrize("keys,ranks", [([], 1), (VARIABLE, 3), (["ADJOINT.method=continuous"], 1)],
                         ids=["fixed", "variable", "continuous"])
def test_iterative_solves_give_the_same_bits_in_a_replay_and_a_resume(run, keys, ranks):
    case = ["conveyed.par", HILL, *keys, "GENERAL.numSteps=12", "GENERAL.timeStepper=bdf2"]
    wanted = run(*case, *checkpoint(strategy="all"), ranks=ranks).outcome
    assert "driving_force" in wanted["history.csv"]
    assert run(*case, *checkpoint(strategy="online", snapshots=3), ranks=ranks).outcome == wanted
    case += checkpoint(stride=5, snapshots=2)
    for step in (8, 16):
        stopped = run(*case, ranks=ranks, expect=75, **at_step(step))
        assert run.resume(stopped, *case, ranks=ranks).outcome == wanted


def test_the_slowest_mode_between_plates_has_no_mean(run):
    """At rest that is sin(pi y), and no longer cos(pi y / 2)."""
    case = ["driven.par", "MESH.elements=1,3", "MESH.x=0,1", "VELOCITY.initial=",
            "VELOCITY.viscosity=0.1", "GENERAL.timeStepper=bdf3", "GENERAL.numSteps=100"]
    modes = run(*case, command="eigen", ranks=3).summary
    for key in ("eigenvalues", "adjoint_eigenvalues"):
        assert modes[key][0] == pytest.approx([-0.1 * np.pi**2, 0], abs=1e-5)
    growth = run(*case, command="growth").summary["growth"]
    assert growth == pytest.approx(np.exp(-0.2 * np.pi**2), rel=1e-3)


def test_the_disturbance_that_grows_most_has_no_mean(run):
    result = run("conveyed.par", HILL, "ADJOINT.controls=", "MODES.tolerance=1e-4",
                 command="growth")
    for end in ("initial", "final"):
        assert mean(result, f"/modes/growth1/{end}")[0] == pytest.approx(0, abs=1e-13)


@pytest.mark.parametrize("keys,message", [
    (["BOUNDARY.xmin=wall", "BOUNDARY.xmax=wall"],
     "conveyed.par:7: constFlowRate: the mesh is not periodic along x"),
    (["GENERAL.constFlowRate=y", HILL], "constFlowRate: the mesh is not periodic along y"),
    (["MESH.map=x, y + x/2"], "constFlowRate: the mesh is not periodic along x"),
    (["GENERAL.constFlowRate=z"], "constFlowRate: the mesh is 2D"),
    (["GENERAL.constFlowRate=yes"], "constFlowRate=yes: constFlowRate: "),
    (["GENERAL.meanVelocity="], "conveyed.par:7: constFlowRate: needs 'meanVelocity' or"),
    (["GENERAL.meanVolumetricFlow=1"], "meanVolumetricFlow: 'meanVelocity' is given too"),
    (["GENERAL.meanVelocity=t"], "meanVelocity=t: meanVelocity: "),
    ([*FORCE, "ADJOINT.method=continuous", "ADJOINT.controls=bulk"], "by 'bulk' from the very")])
def test_refusals(run, keys, message):
    assert message in run("conveyed.par", *keys, expect=2, ranks=3).stderr
