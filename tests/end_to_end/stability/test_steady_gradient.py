"""The gradient of a steady flow, and the search that uses it."""
import numpy as np
import pytest

from harness import at_step

NUMBERS = {
    "length": 2,
    "bump": 0.1,
    "inflow": 1,
    "lift": 0.5,
    "heavy": 1.3,
    "capacity": 1.5,
    "h": 0.3
}
PERIODIC = [
    "BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic", "TEMPERATURE_BOUNDARY.xmin=",
    "BOUNDARY.ymax=velocity(0.2*inflow, 0)"
]
SOLID = [
    "MESH.elements=3, 1, 1", "GENERAL.polynomialOrder=3", "BOUNDARY.zmin=symmetry",
    "MESH.map=x, y + bump*(1 - y)*cos(2*pi*x/length)*(1 + z), z", "VELOCITY.force=0, lift*temp, 0",
    "BOUNDARY.xmin=velocity(inflow*y*(1 - z), 0, 0)", "TERM_MISFIT.target=y, 0, 0",
    "GENERAL.dt=0.1", "STEADY.steps=10"
]
FEATURES = {
    "an outflow": [],
    "a closed domain": [
        "BOUNDARY.xmin=wall", "BOUNDARY.xmax=wall",
        "BOUNDARY.ymax=velocity(inflow*x*(length - x), 0)"
    ],
    "a mean velocity": [*PERIODIC, "GENERAL.constFlowRate=x", "GENERAL.meanVelocity=0.6*inflow"],
    "a volumetric flow and a filter": [
        *PERIODIC, "GENERAL.constFlowRate=x", "GENERAL.meanVolumetricFlow=0.6*inflow",
        "GENERAL.filtering=hpfrt", "GENERAL.filterModes=2", "GENERAL.filterWeight=3"
    ],
    "a box": ["MESH.map=", "ADJOINT.controls=length, shape, force"],
}


@pytest.mark.parametrize("feature", FEATURES)
def test_check_confirms_every_control(run, feature):
    check = run("steady.par", "OPTIMIZE.flow=steady", *FEATURES[feature], command="check",
                ranks=3 if feature == "a box" else 1).summary["check"]
    print(feature, check["relative_error"])
    assert check["verdict"] == "passed" and check["relative_error"] < 1e-6
    assert not any("zero_within" in row for row in check["controls"].values())


@pytest.mark.parametrize("case,names,ranks", [([], NUMBERS, 3), (SOLID, ["bump", "inflow"], 1)])
def test_it_matches_differences_of_separate_runs(run, case, names, ranks):
    gradient = run("steady.par", *case, command="steady", ranks=ranks).summary["gradient"]
    for name in names:
        ahead, behind = (run("steady.par", *case, f"PARAMETERS.{name}={NUMBERS[name] + step!r}",
                             "ADJOINT.controls=h", "STEADY.tolerance=1e-12",
                             command="steady").summary["objective"] for step in (1e-5, -1e-5))
        print(name, gradient["parameters"][name] / ((ahead - behind) / 2e-5) - 1)
        assert gradient["parameters"][name] == pytest.approx((ahead - behind) / 2e-5, rel=1e-6)


def test_a_time_integral_becomes_its_integrand(run):
    steady = run("steady.par", "TERM_LOSS.window=5, 7", command="steady")
    later = run("steady.par", steady.as_start, "GENERAL.numSteps=800", "ADJOINT.controls=h",
                *(f"TERM_{name}.window=15, 16" for name in ("DRAG", "LOSS", "MIXED", "MISFIT")))
    assert steady.summary["terms"] == pytest.approx(later.summary["terms"], rel=1e-6)


def test_the_default_control_is_the_force_and_one_row_is_a_target(run):
    probes = "OUTPUT.probes=(0.3, 0.7), (0.8, 0.6)"
    twin = run("vortex.par", probes, "PARAMETERS.lid=1.2", command="steady")
    fit = [
        "vortex.par", probes, "OBJECTIVE.type=tracking",
        f"OBJECTIVE.target=file({twin.folder / 'history.csv'})"
    ]
    assert list(run(*fit, command="steady").summary["gradient"]) == ["force"]
    best = run(*fit, "OPTIMIZE.flow=steady", "ADJOINT.controls=lid", command="optimize")
    assert best.summary["optimize"]["controls"]["lid"] == pytest.approx(1.2, rel=1e-7)


def test_a_shape_is_optimized_under_a_constraint_and_its_optimum_reproduced(run):
    best = run("steady.par", "OPTIMIZE.flow=steady", "OPTIMIZE.iterations=4",
               "ADJOINT.controls=shape", "OBJECTIVE.value=loss + 0*(drag + mixed + misfit)",
               "TERM_AREA.type=integral", "TERM_AREA.integrand=1", "CONSTRAINTS.area=2",
               command="optimize", ranks=3)
    table = best.table("iterations.csv")
    assert np.all(np.diff(table["objective"]) < 0)
    assert table["gradient_norm"][-1] < table["gradient_norm"][0] / 5
    assert best.summary["terms"]["area"] == pytest.approx(2, abs=1e-6)
    again = run(best.folder / "optimum.par", command="steady")
    assert again.summary["objective"] == pytest.approx(best.summary["objective"], rel=1e-8)


def test_a_search_outlasts_a_failed_run_of_its_best_controls(run):
    case = ["vortex.par", "OBJECTIVE.type=energy", "OPTIMIZE.flow=steady", "ADJOINT.controls=lid"]
    first = run(*case, "STEADY.tolerance=0.1", command="optimize", expect=75,
                **at_step(20, event="AT_REST"))
    failed = run.resume(first, *case, "OPTIMIZE.iterations=0", "STEADY.iterations=0",
                        command="optimize", expect=1)
    assert "the search is saved" in failed.stderr
    again = run.resume(first, *case, "OPTIMIZE.iterations=2", command="optimize")
    assert "resuming after" in again.stdout and (again.folder / "optimum.par").exists()


def test_the_gradient_is_at_fixed_means(run):
    case = [
        "vortex.par", "PARAMETERS.start=1", "TEMPERATURE.conductivity=0.1",
        "TEMPERATURE.initial=start*x", "TEMPERATURE.source=cos(pi*x)", "GENERAL.polynomialOrder=6",
        "OBJECTIVE.type=energy", "OBJECTIVE.field=temperature"
    ]
    checked = run(*case, "OPTIMIZE.flow=steady", "ADJOINT.controls=lid, conductivity",
                  command="check")
    assert checked.summary["check"]["relative_error"] < 1e-6
    result = run(*case, "ADJOINT.controls=start", command="steady", expect=1)
    assert "mean of the temperature" in result.stderr and "gradient" not in result.summary
    assert result.field("/final/temperature").size
