"""The discrete gradient against known values and finite differences."""
import pytest

CLOSED = ["BOUNDARY.xmin=wall", "BOUNDARY.xmax=symmetry", "BOUNDARY.ymax=wall"]
PERIODIC = ["BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic"]
VARIABLE = ["GENERAL.variableDt=yes", "GENERAL.targetCFL=0.2"]


def assert_checks(result):
    check = result.summary["check"]
    print("relative error", check["relative_error"])
    assert check["relative_error"] < 1e-7
    assert check["taylor_order"] == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("objective,value,norm,along_initial", [
    ("energy", 2.196126390908e-02, 8.939711415e-02, 2.637493910e-02),
    ("energyRatio", 2.342534816969e-01, 6.623792929e-01, -1.871742796e-01)])
def test_known_gradient(run, ranks, objective, value, norm, along_initial):
    result = run("cavity2d.par", f"OBJECTIVE.type={objective}", ranks=ranks)
    found = [result.summary["objective"], result.summary["gradient"]["initial"]["norm"],
             result.norm(result.gradient),
             result.dot(result.gradient, result.field("/initial/velocity"))]
    assert found == pytest.approx([value, norm, norm, along_initial], rel=1e-8, abs=0)


@pytest.mark.parametrize("steps", [1, 2, 3, 25])
@pytest.mark.parametrize("stepping", [[], VARIABLE], ids=["fixed", "variable"])
@pytest.mark.parametrize("stepper", ["bdf1", "bdf2", "bdf3"])
@pytest.mark.parametrize("case", ["mixed2d.par", "mixed3d.par"])
def test_every_stepper(run, case, stepper, stepping, steps):
    assert_checks(run(case, f"GENERAL.timeStepper={stepper}", f"GENERAL.numSteps={steps}",
                      *stepping, command="check"))


@pytest.mark.parametrize("overrides", [
    CLOSED, PERIODIC, ["OBJECTIVE.type=energyRatio"], ["GENERAL.dealiasing=no"],
    [*VARIABLE, "GENERAL.numSteps=", "GENERAL.endTime=0.2"], ["GENERAL.numSteps=0"]], ids=str)
@pytest.mark.parametrize("case", ["mixed2d.par", "mixed3d.par"])
def test_on_three_ranks(run, case, overrides):
    assert_checks(run(case, *overrides, command="check", ranks=3))


@pytest.mark.parametrize("order", [3, 19])
def test_one_element_at_the_ends_of_the_orders(run, order):
    assert_checks(run("mixed2d.par", *PERIODIC, "MESH.elements=1,1", "MESH.x=", "MESH.y=",
                      f"GENERAL.polynomialOrder={order}", "GENERAL.dt=1e-3", command="check"))


def test_run_of_unknown_length(run):
    result = run("cavity2d.par", "GENERAL.numSteps=", "GENERAL.steadyTol=0.02",
                 "CHECKPOINT.snapshots=8", command="check", ranks=2)
    assert_checks(result)
    assert result.summary["steps"] == sum(result.summary["checkpoint"]["strides"]) > 200
