"""nekadj steady: the flow that it finds, and how it fails."""
import re

import numpy as np
import pytest

CUBE = [
    "MESH.elements=3, 2, 1", "GENERAL.polynomialOrder=4", "GENERAL.dt=0.03",
    "VELOCITY.viscosity=0.02",
    "BOUNDARY.ymax=velocity(16*x^2*(1 - x)^2, 0, 0.3*x*(1 - x)*z*(1 - z))", "VELOCITY.initial="
]
PERIODIC = ["BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic"]
FEATURES = {
    "heat and an outflow": ["steady.par"],
    "time steps in 2D": ["steady.par", "GENERAL.solver=iterative"],
    "a closed curved domain":
    ["vortex.par", "MESH.map=x + 0.1*sin(3*y)*sin(pi*x), y + 0.1*(1 - y)*sin(4*x)"],
    "a relaxation":
    ["vortex.par", "GENERAL.filtering=hpfrt", "GENERAL.filterModes=2", "GENERAL.filterWeight=5"],
    "a flow rate": ["vortex.par", *PERIODIC, "GENERAL.constFlowRate=x", "GENERAL.meanVelocity=0.6"],
    "an insulated scalar": ["vortex.par", "TEMPERATURE.conductivity=0.1", "TEMPERATURE.initial=x"],
    "turned faces": [
        "vortex.par", *PERIODIC, "MESH.map=(2 - y)*cos(pi*x/2), (2 - y)*sin(pi*x/2)",
        "BOUNDARY.ymax=velocity(-y, x)", "BOUNDARY.ymin=wall", "VELOCITY.initial=",
        "VELOCITY.force=x*y^2*x*x, y*y^2*x*x"
    ],
    "3D": ["vortex.par", *CUBE],
}
ON_THREE_RANKS = ["heat and an outflow", "a flow rate", "an insulated scalar"]


@pytest.mark.parametrize("feature", FEATURES)
def test_a_run_from_the_steady_flow_stays_there(run, feature):
    case = [*FEATURES[feature], "OUTPUT.probes=(0.9, 0.9" + (", 0.5)" if feature == "3D" else ")")]
    steady = run(*case, command="steady", ranks=3 if feature in ON_THREE_RANKS else 1)
    assert steady.summary["steady"]["residual"] < 1e-10
    assert f"iteration {steady.summary['steady']['iterations']}  residual" in steady.stdout
    later = run(*case, steady.as_start, "GENERAL.numSteps=1500", "GENERAL.dt=0.02",
                "GENERAL.timeStepper=bdf2",
                "GENERAL.solver=" + ("" if feature == "3D" else "direct"),
                "ADJOINT.controls=initial")
    for name in ("velocity", "pressure"):
        assert np.allclose(later.field(f"/final/{name}"), steady.field(f"/final/{name}"), atol=1e-8)
    last, only = later.table("history.csv")[-1], steady.table("history.csv")
    assert len(only) == 1
    for column in only.dtype.names[4:]:
        assert only[0][column] == pytest.approx(last[column], abs=1e-7)


def test_an_insulated_scalar_keeps_its_mean(run):
    result = run(*FEATURES["an insulated scalar"], command="steady")
    assert np.allclose(result.field("/final/temperature"), 0.5, atol=1e-9)
    heated = run(*FEATURES["an insulated scalar"], "TEMPERATURE.source=1", command="steady",
                 expect=1)
    assert "the mean of the temperature changes at the rate 1," in heated.stderr


@pytest.mark.parametrize("solver,ranks", [("direct", 3), ("iterative", 1)])
def test_scalars_that_react_keep_their_sum(run, solver, ranks):
    result = run("vortex.par", "SCALAR01.diffusivity=0.1", "SCALAR01.initial=1 + x",
                 "SCALAR01.source=scalar02 - 2*scalar01^2", "SCALAR02.diffusivity=0.2",
                 "SCALAR02.density=2", "SCALAR02.source=2*scalar01^2 - scalar02",
                 f"GENERAL.solver={solver}", "STEADY.steps=20", command="steady", ranks=ranks)
    assert np.allclose(result.field("/final/scalar01"), 0.5, atol=1e-8)
    assert np.allclose(result.field("/final/scalar02"), 0.5, atol=1e-8)


def test_the_drift_of_a_mean_is_held_and_reported(run):
    result = run(*FEATURES["an insulated scalar"], "TEMPERATURE_BOUNDARY.xmin=flux(0.1)",
                 "TEMPERATURE_BOUNDARY.xmax=flux(-0.1)", "GENERAL.polynomialOrder=6",
                 command="steady")
    assert result.summary["steady"]["residual"] < 1e-10 < result.summary["steady"]["drift"]
    assert "the mean of the temperature drifts" in result.stderr
    assert result.product(result.field("/final/temperature"), 1) == pytest.approx(0.5)


def test_small_units_are_not_taken_for_convergence(run):
    small = run("vortex.par", "PARAMETERS.lid=1e-7", "VELOCITY.viscosity=2e-9", "VELOCITY.initial=",
                command="steady")
    assert 1e14 * small.summary["kinetic_energy"] == pytest.approx(
        run("vortex.par", command="steady").summary["kinetic_energy"], rel=1e-4)


def test_a_stream_that_no_wall_holds_keeps_its_speed(run):
    result = run("stream.par", "VELOCITY.initial=1 + 0.3*sin(x)*cos(y)^3, 0.2*sin(x + 1)*sin(y)^3",
                 "GENERAL.polynomialOrder=4", command="steady")
    assert np.allclose(result.field("/final/velocity"), [1, 0, 0], atol=1e-3)


def test_the_safeguard_brings_a_fast_cavity_from_rest(run):
    result = run("validation/cavity.par", "MESH.elements=5, 5", "GENERAL.polynomialOrder=6",
                 "VELOCITY.viscosity=-2500", command="steady")
    assert "pseudo-time step" in result.stdout and result.summary["steady"]["iterations"] <= 22


def test_a_flow_that_comes_to_rest_needs_no_step_and_no_end(run):
    result = run("vortex.par", "PARAMETERS.lid=0", "GENERAL.dt=", "GENERAL.endTime=",
                 command="steady")
    assert result.summary["steady"]["iterations"] < 10 and result.summary["kinetic_energy"] < 1e-20


def test_it_tells_the_step_that_suits_its_flow(run):
    steady = run("vortex.par", "GENERAL.dt=", command="steady")
    step = re.search(r"dt = (\S+) gives a CFL number of 0.5", steady.stdout)[1]
    later = run("vortex.par", steady.as_start, f"GENERAL.dt={step}", "GENERAL.numSteps=1")
    assert later.table("history.csv")["cfl"][0] == pytest.approx(0.5, rel=0.005)


def test_subcycling_plays_no_part(run):
    plain, subcycled = (run("vortex.par", *more, command="steady")
                        for more in ([], ["GENERAL.extrapolation=oifs", "GENERAL.variableDt=yes"]))
    assert np.array_equal(plain.field("/final/velocity"), subcycled.field("/final/velocity"))


def test_out_of_iterations_it_keeps_its_best_and_can_go_on(run):
    short = run("vortex.par", "STEADY.iterations=2", command="steady", expect=1)
    assert "raise iterations in [STEADY]" in short.stderr and short.summary["status"] == "failed"
    again = run("vortex.par", short.as_start, "STEADY.iterations=0", command="steady", expect=1)
    assert again.summary["steady"]["residual"] == pytest.approx(short.summary["steady"]["residual"])
    resumed = run.resume(short, "vortex.par", command="steady")
    assert "iteration 1 " not in resumed.stdout
    assert resumed.outcome == run("vortex.par", command="steady").outcome


def test_rounding_fails_only_a_tolerance_that_was_tightened(run):
    result = run("vortex.par", "STEADY.tolerance=1e-20", command="steady", expect=1)
    assert "raise tolerance" in result.stderr and result.summary["steady"]["iterations"] < 12
    result = run("vortex.par", "PARAMETERS.lid=1e6", "VELOCITY.viscosity=2e4", command="steady")
    assert "rounding errors leave a residual" in result.stderr
    assert result.summary["kinetic_energy"] == pytest.approx(
        1e12 * run("vortex.par", command="steady").summary["kinetic_energy"])


@pytest.mark.parametrize(
    "overrides,cause",
    [(["VELOCITY.force=sin(t), 0"], "depends on time"),
     (["VELOCITY.force=temp*t, 0"], "depends on time"),
     (["BOUNDARY.xmin=velocity(t, 0)"], "velocity depends on time"),
     (["TEMPERATURE_BOUNDARY.ymin=flux(t)"], "temperature depends on time"),
     (["GENERAL.filtering=explicit", "GENERAL.filterModes=2", "GENERAL.filterWeight=0.1"
       ], "explicit filter"), (["ADJOINT.controls=force, initial"], "'initial' is no control"),
     (["ADJOINT.controls=force", "ADJOINT.method=continuous"], "only the discrete adjoint"),
     (["TERM_LOSS.type=energyRatio"], "no start"),
     (["TERM_MIXED.at=start", "TERM_MIXED.integrand=ux"], "no start"),
     (["STEADY.tolerance=0"], "tolerance"), (["STEADY.subspace=1"], "subspace")])
def test_what_cannot_be_steady_is_refused(run, overrides, cause):
    result = run("steady.par", *overrides, command="steady", expect=2)
    assert cause in result.stderr and not result.folder.exists()
