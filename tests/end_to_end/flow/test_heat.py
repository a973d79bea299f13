"""Temperature and scalars, and sources that depend on the state."""
import h5py
import numpy as np
import pytest

from harness import at_step, checkpoint

ITERATIVE = ["GENERAL.solver=iterative", "PRESSURE.residualTol=1e-12", "VELOCITY.residualTol=1e-12",
             "TEMPERATURE.residualTol=1e-12"]
CURVED = "MESH.map=x + 0.05*sin(pi*x)*sin(2*pi*y), y + 0.1*x*(1 - x)*(1 - y)"
FORWARD = ["OBJECTIVE.type=", "ADJOINT.controls="]


def half_square(result, name):
    return float(np.sum(result.field("/mesh/mass") * result.field(name) ** 2)) / 2


def write(tmp_path, text):
    (tmp_path / "case.par").write_text(text)
    return tmp_path / "case.par"


def test_derivatives_of_the_heated_cavity(run):
    gradient = run("heated.par", "OBJECTIVE.type=energy",
                   "ADJOINT.controls=buoyancy, conductivity").summary["gradient"]
    assert gradient["parameters"]["buoyancy"] == pytest.approx(9.33897204e-03, rel=1e-7)
    assert gradient["conductivity"] == pytest.approx(-1.36777862e-02, rel=1e-7)


# T = 1 + x^2 - 2 x y + t solves the equation at rest, and each side states one of its conditions.
EXACT = """
[GENERAL]
polynomialOrder = 4
timeStepper = bdf2
dt = 0.1
numSteps = 4
[MESH]
elements = 3, 4
[VELOCITY]
viscosity = 1
[TEMPERATURE]
rhoCp = 3
conductivity = 0.5
initial = 1 + x^2 - 2*x*y
source = 2
residualTol = 1e-13
[TEMPERATURE_BOUNDARY]
xmin = value(1 + t)
xmax = convection({H}, 2 - 2*y + t + (1 - y)/({H}))
ymin = flux(x)
ymax = convection(7, 1 + x^2 - 2*x + t - x/7)
[OUTPUT]
probes = (0.3, 0.6)
fluxes = xmin, ymin
"""


@pytest.mark.parametrize("transfer,solver,ranks", [
    ("2", "direct", 1), ("2", "direct", 3), ("1e6", "direct", 4), ("1 + y", "iterative", 3),
    ("1e6*(1 + y)", "iterative", 1), ("1 + y", "direct", 3), ("1e6*(1 + y)", "direct", 1)])
def test_every_condition_holds_an_exact_solution(run, tmp_path, transfer, solver, ranks):
    result = run(write(tmp_path, EXACT.format(H=transfer)), f"GENERAL.solver={solver}", ranks=ranks)
    assert result.summary["solver"] == solver
    x, y, _ = result.field("/mesh/points").T
    np.testing.assert_allclose(result.field("/initial/temperature"), 1 + x**2 - 2*x*y, atol=1e-14)
    np.testing.assert_allclose(result.field("/final/temperature"), 1.4 + x**2 - 2*x*y, atol=1e-9)
    last = result.table("history.csv")[-1]
    assert [last["probe1_temp"], last["flux_xmin"], last["flux_ymin"]] == pytest.approx(
        [1.13, 0.5, 0.5], abs=1e-8)


def test_a_scalar_is_a_temperature_by_another_name(run):
    scalar = ["SCALAR07.diffusivity=0.02", "SCALAR07.density=1.5", "SCALAR07.initial=1 - x",
              "SCALAR07.source=0.3*y*cos(2*t)", "SCALAR07_BOUNDARY.xmin=value(1 + 0.2*y*sin(3*t))",
              "SCALAR07_BOUNDARY.xmax=convection(0.05, 0.2*y)",
              "SCALAR07_BOUNDARY.ymax=flux(0.01*sin(pi*x)*(1 + t))", "SCALAR03.diffusivity=1",
              "GENERAL.numSteps=10", "GENERAL.writeInterval=5", "OUTPUT.fluxes=xmin"]
    result = run("heated.par", *scalar, ranks=3)
    for file in ["fields.h5", "fields00001.h5"]:
        np.testing.assert_allclose(result.field("/final/scalar07", file),
                                   result.field("/final/temperature", file), rtol=0, atol=1e-14)
    history = result.table("history.csv")
    np.testing.assert_allclose(history["flux_xmin_scalar07"], history["flux_xmin"], rtol=1e-11)
    again = run(result.folder / "case.par")
    np.testing.assert_allclose(again.field("/final/scalar07"), result.field("/final/scalar07"),
                               rtol=0, atol=1e-12)


def test_a_start_from_a_file_takes_its_scalars(run):
    first = run("heated.par", "GENERAL.numSteps=5")
    start = f"GENERAL.startFrom={first.folder / 'fields.h5'}"
    second = run("heated.par", start, "GENERAL.numSteps=1", "SCALAR01.diffusivity=1",
                 "SCALAR01.initial=x", ranks=3)
    np.testing.assert_allclose(second.field("/initial/temperature"),
                               first.field("/final/temperature"), rtol=0, atol=1e-14)
    np.testing.assert_allclose(second.field("/initial/scalar01"),
                               second.field("/mesh/points")[:, 0], atol=1e-15)
    cold = run("heated.par", start + " U", "GENERAL.numSteps=1")
    np.testing.assert_array_equal(cold.field("/initial/temperature"),
                                  first.field("/initial/temperature"))


def test_a_parameter_hides_a_name_of_the_state(run):
    hidden = run("cavity2d.par", "PARAMETERS.temp=0.3", "VELOCITY.force=temp*y, 0", *FORWARD)
    assert hidden.outcome == run("cavity2d.par", "VELOCITY.force=0.3*y, 0", *FORWARD).outcome


@pytest.mark.parametrize("overrides,ranks", [
    ([], 1),
    ([CURVED, "TEMPERATURE_BOUNDARY.xmax=convection(h*(1 + y), ambient)", "GENERAL.variableDt=yes",
      "GENERAL.timeStepper=bdf2", "OBJECTIVE.type=dissipation", "OBJECTIVE.field=temperature",
      "ADJOINT.controls=source, boundary, capacity, Pe, h", *ITERATIVE], 1),
    (["OBJECTIVE.type=tracking", "OBJECTIVE.field=scalar02", "OBJECTIVE.target=wall*t",
      "OBJECTIVE.weight=1 + rate*x", "ADJOINT.controls=initial, wall, rate, weight, h"], 3),
    (["OBJECTIVE.type=energyRatio", "OBJECTIVE.field=temperature",
      "ADJOINT.controls=initialTemperature, warmth"], 1)])
def test_every_control_passes_its_check(run, overrides, ranks):
    check = run("reacting.par", *overrides, command="check", ranks=ranks)
    assert "both are zero" not in check.stdout
    assert check.summary["check"]["dot_product"] < 1e-11


def test_continuous_adjoint_converges_to_the_discrete_one(run):
    def errors(steps):
        found = [run("reacting.par", f"GENERAL.numSteps={steps}", f"GENERAL.dt={0.2 / steps}",
                     "OBJECTIVE.field=temperature", f"ADJOINT.method={method}",
                     "GENERAL.polynomialOrder=6").summary["gradient"]
                 for method in ["discrete", "continuous"]]
        exact, near = ({**each["parameters"], "k": each["conductivity"],
                        "source": each["source"]["norm"]} for each in found)
        return np.array([abs(near[name] / exact[name] - 1) for name in exact])
    coarse, fine = errors(40), errors(160)
    assert fine.max() < 0.03 and fine.max() < coarse.max() / 2.5


@pytest.mark.parametrize("step", [7, 15])
def test_resume_gives_the_same_bits(run, step):
    small = checkpoint(snapshots=3, stride=4)
    whole = run("reacting.par", *checkpoint(strategy="all"), ranks=3)
    stopped = run("reacting.par", *small, ranks=3, expect=75, **at_step(step))
    resumed = run.resume(stopped, "reacting.par", *small, ranks=3)
    assert resumed.summary["gradient"] == whole.summary["gradient"]
    np.testing.assert_array_equal(resumed.field("/gradient/source"),
                                  whole.field("/gradient/source"))


def test_optimum_gives_the_best_result_again(run):
    best = run("heated.par", "GENERAL.numSteps=8", "GENERAL.polynomialOrder=3",
               "TEMPERATURE.source=x", "OBJECTIVE.type=energy", "OBJECTIVE.field=temperature",
               "ADJOINT.controls=initialTemperature, source, conductivity", "OPTIMIZE.iterations=3",
               command="optimize")
    assert best.summary["objective"] < best.summary["optimize"]["first_objective"] / 2
    assert run(best.folder / "optimum.par").summary["objective"] == pytest.approx(
        best.summary["objective"], rel=1e-10)


# Between free plates, the mode sin(pi y) cos(k x) has (s + q^2)^2 = Ra k^2 / q^2 at Pr = 1.
def test_modes_include_the_temperature(run, tmp_path):
    case = write(tmp_path, """
[GENERAL]
polynomialOrder = 6
timeStepper = bdf3
dt = 1e-3
numSteps = 100
[MESH]
elements = 2, 2
x = 0, sqrt(2)
[VELOCITY]
viscosity = 1
force = 0, 900*temp
[BOUNDARY]
xmin = symmetry
xmax = symmetry
ymin = symmetry
ymax = symmetry
[TEMPERATURE]
conductivity = 1
initial = 1 - y
[TEMPERATURE_BOUNDARY]
ymin = value(1)
ymax = value(0)
""")
    result = run(case, command="eigen", ranks=2)
    for name in ["eigenvalues", "adjoint_eigenvalues"]:
        assert result.summary[name][0] == pytest.approx([300**0.5 - 1.5 * np.pi**2, 0], abs=2e-4)
    velocity = result.field("/modes/direct1/real")
    assert result.dot(velocity, velocity) + 2 * half_square(
        result, "/modes/direct1/real_temperature") == pytest.approx(1, rel=1e-10)
    grown = run(case, "GENERAL.numSteps=20", command="growth")
    with h5py.File(grown.folder / "fields.h5") as fields:
        assert fields["/modes/growth1/final_temperature"].ndim == 1
    final = grown.field("/modes/growth1/final")
    assert grown.dot(final, final) + 2 * half_square(
        grown, "/modes/growth1/final_temperature") == pytest.approx(grown.summary["growth"])


def test_variable_step_does_not_leap_over_a_heating_from_rest(run):
    rest = ["VELOCITY.initial=0, 0", "BOUNDARY.ymax=wall", "TEMPERATURE.initial=0",
            "TEMPERATURE.source=0", "GENERAL.polynomialOrder=5", "GENERAL.stopAt=endTime",
            "GENERAL.endTime=2"]
    fixed = run("heated.par", *rest, "GENERAL.dt=0.004")
    free = run("heated.par", *rest, "GENERAL.dt=0", "GENERAL.variableDt=yes")
    assert free.summary["kinetic_energy"] == pytest.approx(fixed.summary["kinetic_energy"],
                                                           rel=0.02)


@pytest.mark.parametrize("overrides,message", [
    (["TEMPERATURE.conductivity=0"], "conductivity: must not be zero"),
    (["TEMPERATURE.rhoCp=-1"], "rhoCp: must be positive"),
    (["TEMPERATURE.conductivity="], "missing key 'conductivity'"),
    (["TEMPERATURE.conductivity=0.1*temp"], "'temp' is a name of the state"),
    (["TEMPERATURE.initial=ux"], "'ux' is a name of the state"),
    (["TEMPERATURE.initial=0,5"], "expected one value, not 2"),
    (["TEMPERATURE_BOUNDARY.ymin=flux(-temp)"], "'temp' is a name of the state"),
    (["VELOCITY.force=uz, 0"], "it names 'uz', but the case is 2D"),
    (["TEMPERATURE.source=scalar04"], "solves for no such scalar"),
    (["TEMPERATURE.solver=none"], "solves for no [TEMPERATURE]"),
    (["TEMPERATURE_BOUNDARY.lid=insulated"], "the mesh has no boundary 'lid'"),
    (["TEMPERATURE_BOUNDARY.ymin=wall"], "value"),
    (["TEMPERATURE_BOUNDARY.ymin=convection(1)"], "expected two values"),
    (["TEMPERATURE_BOUNDARY.ymin=convection(t, 0)"], "H may not depend on t"),
    (["TEMPERATURE_BOUNDARY.ymin=convection(x - 0.5, 0)"], "H is negative at x = 0"),
    (["BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic"], "'xmin' is periodic"),
    (["SCALAR01_BOUNDARY.xmin=value(1)"], "needs a section [SCALAR01]"),
    (["SCALAR00.diffusivity=1"], "scalars count from [SCALAR01]"),
    (["OBJECTIVE.type=force", "OBJECTIVE.field=temperature"], "no meaning for type = force")])
def test_bad_input_names_its_cause(run, overrides, message):
    assert message in run("heated.par", *overrides, expect=2).stderr


def test_a_scalar_that_blows_up_is_named(run):
    result = run("heated.par", "VELOCITY.force=0, 0", "TEMPERATURE.source=1e9*temp", expect=1)
    assert "the temperature diverged at step" in result.stderr


def test_a_control_of_a_temperature_needs_one(run):
    result = run("cavity2d.par", "ADJOINT.controls=conductivity", expect=2)
    assert "'conductivity' needs a temperature" in result.stderr


def test_the_direct_solver_in_3d_needs_a_constant_transfer(run):
    result = run("cavity3d.par", "TEMPERATURE.conductivity=1", "GENERAL.solver=direct",
                 "TEMPERATURE_BOUNDARY.ymin=convection(x, 0)", expect=2)
    assert "constant on each" in result.stderr
