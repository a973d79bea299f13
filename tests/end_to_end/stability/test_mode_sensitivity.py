"""What `eigen` says of its base flow, and of how its eigenvalue moves."""
import subprocess

import numpy as np
import pytest

from harness import SHIPPED

HEATED = [
    "vortex.par", "GENERAL.dt=0.002", "GENERAL.endTime=0.2", "MESH.elements=2, 2",
    "TEMPERATURE.conductivity=0.05", "TEMPERATURE.rhoCp=2", "TEMPERATURE_BOUNDARY.xmin=value(1)",
    "TEMPERATURE_BOUNDARY.xmax=value(0)", "VELOCITY.force=push*y, temp^2 - uy^3",
    "TEMPERATURE.source=heat*x", "PARAMETERS.push=0", "PARAMETERS.heat=0"
]


def eigenvalue(run, *case):
    return run(*case, "MODES.adjoint=no", command="eigen").values()[0]


@pytest.mark.parametrize("more,ranks", [([], 3), (["MODES.spanwise=1.5"], 1)])
def test_the_gradients_match_differences(run, more, ranks):
    case = [*HEATED, *more]
    base = run(*case, command="steady")
    found = run(*case, base.as_start, command="eigen", ranks=ranks)
    assert found.summary["base_residual"] < 1e-10 and not found.stderr
    x, y, _ = found.field("/mesh/points").T
    predicted = {
        "push": found.product(found.mode("by_force1")[:, 0], y),
        "heat": found.product(found.mode("by_force1", "temperature"), x)
    }
    for name, slope in predicted.items():
        ahead, behind = (eigenvalue(
            run, *case,
            run(*case, f"PARAMETERS.{name}={step}", command="steady").as_start)
                         for step in (1e-3, -1e-3))
        assert slope == pytest.approx((ahead - behind) / 2e-3, rel=1e-3)

    other = run(*case, "PARAMETERS.lid=-2", command="steady")
    first, second = (f"file({result.folder}/fields.h5)" for result in (base, other))
    ahead, behind = (eigenvalue(
        run, *case,
        *(f"{name.upper()}.initial={first} {sign} 1e-3*{second}"
          for name in ("velocity", "temperature"))) for sign in "+-")
    slope = (
        found.product(found.mode("by_base1"), other.field("/final/velocity")) +
        found.product(found.mode("by_base1", "temperature"), other.field("/final/temperature")))
    assert slope == pytest.approx((ahead - behind) / 2e-3, rel=1e-3)

    direct, adjoint = found.mode("direct1"), found.mode("adjoint1")
    product = found.product(direct, adjoint) + found.product(found.mode("direct1", "temperature"),
                                                             found.mode("adjoint1", "temperature"))
    speeds = np.linalg.norm(direct, axis=1) * np.linalg.norm(adjoint, axis=1)
    assert np.allclose(found.field("/modes/wavemaker1"), speeds / abs(product))


def test_time_steps_give_the_same_gradient_as_factors(run):
    case = ["vortex.par", "GENERAL.dt=0.01", "MODES.tolerance=1e-6", "STEADY.steps=20"]
    base = run(*case, command="steady")
    factored, stepped = (run(*case, base.as_start, f"GENERAL.solver={solver}",
                             command="eigen").mode("by_force1")
                         for solver in ("direct", "iterative"))
    assert base.norm(abs(factored - stepped)) < 1e-4 * base.norm(abs(factored))


def test_the_wake_from_nothing_and_its_shift_under_a_small_force(run):
    spot = "exp(-((x - 1.2)^2 + (y - 0.6)^2)/0.25)"
    base = run("wake.par", command="steady")
    found = run("wake.par", base.as_start, command="eigen")
    assert found.summary["applications"]["direct"] == 0  # the survey was enough
    assert found.values()[0] == pytest.approx(0.0153 + 0.7514j, abs=2e-4)
    assert found.values("adjoint_eigenvalues") == pytest.approx(found.values(), abs=1e-8)
    x, y, _ = found.field("/mesh/points").T
    predicted = -1e-3 * found.product(
        found.mode("by_force1")[:, 0], np.exp(-((x - 1.2)**2 + (y - 0.6)**2) / 0.25))
    forced = run("wake.par", base.as_start, f"VELOCITY.force=-1e-3*{spot}, 0", command="steady")
    shift = eigenvalue(run, "wake.par", forced.as_start) - found.values()[0]
    print(predicted, shift)
    assert predicted == pytest.approx(shift, rel=1e-2)


@pytest.mark.parametrize("slow,fast", [(0.05, 0.1), (-0.2, -0.1), (-0.1, -0.2)])
def test_a_mode_that_is_too_fast_for_the_survey_is_not_missed(run, slow, fast):
    """Uniform scalars: one that grows at the slow rate, and a pair that also turns by ten radians
    a step of the survey."""
    result = run("oscillator.par", "MESH.elements=23, 23", "GENERAL.dt=0.01", "GENERAL.endTime=0.4",
                 "MODES.tolerance=1e-4", f"SCALAR01.source={fast}*scalar01 - 10*scalar02",
                 "TEMPERATURE.conductivity=1", f"SCALAR02.source={fast}*scalar02 + 10*scalar01",
                 f"TEMPERATURE.source={slow}*temp", "MODES.adjoint=no", command="eigen")
    assert "survey" in result.stdout
    assert result.values()[0] == pytest.approx(fast + 10j if fast > slow else slow, abs=0.01)


@pytest.mark.parametrize("case,residual,warned", [([
    "poiseuille-stability.par", "GENERAL.polynomialOrder=4", "GENERAL.endTime=2",
    "MESH.elements=1, 2"
], 2 / 7500, False), (["vortex.par"], None, True)])
def test_an_unsteady_base_is_reported(run, case, residual, warned):
    result = run(*case, "MODES.tolerance=1e-3", command="eigen")
    assert ("is not steady" in result.stderr) == warned
    assert warned or result.summary["base_residual"] == pytest.approx(residual, rel=0.1)


def test_a_gradient_that_does_not_exist_is_named(run):
    result = run("vortex.par", "GENERAL.filtering=explicit", "GENERAL.filterModes=2",
                 "GENERAL.filterWeight=0.1", command="eigen")
    assert "no gradient by a steady force" in result.stdout and result.mode("by_base1").size


def test_the_report_shows_newton_the_wavemaker_and_the_gains(run):
    folders = [
        run("vortex.par", "MODES.frequencies=1", command=command).folder
        for command in ("steady", "eigen", "resolvent")
    ]
    for folder, shown in zip(folders, ("s residual", 'alt="wavemaker"', 'alt="gains"')):
        subprocess.run([SHIPPED.parent / "python" / "nekadj-report", folder], check=True)
        assert shown in (folder / "report.html").read_text()
