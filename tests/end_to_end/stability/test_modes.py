"""nekadj growth and nekadj eigen."""
import numpy as np
import pytest

# A small cavity with a vortex in it, which has no symmetry to make two modes alike.
VORTEX = ["GENERAL.polynomialOrder=4", "MESH.elements=3,1", "GENERAL.dt=0.025", "GENERAL.endTime=1",
          "MESH.x=0,1", "MESH.y=0,1", "VELOCITY.viscosity=0.02", "BOUNDARY.xmin=wall",
          "BOUNDARY.xmax=wall", "BOUNDARY.ymin=wall", "BOUNDARY.ymax=wall",
          "VELOCITY.initial=sin(pi*x)^2*sin(2*pi*y), -sin(2*pi*x)*sin(pi*y)^2"]


def test_poiseuille_growth(run):
    result = run("poiseuille-growth.par", "MESH.elements=1,4", "MODES.tolerance=1e-4",
                 "MODES.subspace=6", command="growth")
    growth = result.summary["growth"]
    assert growth == pytest.approx(20.362517, rel=1e-3)
    assert result.summary["residuals"][0] < 1e-4
    assert result.norm(result.field("/modes/growth1/initial")) == pytest.approx(1, rel=1e-10)
    assert result.norm(result.field("/modes/growth1/final"))**2 == pytest.approx(growth, rel=1e-10)


def test_poiseuille_eigenvalue(run):
    # The wave turns by 5 radians in a run, which is more than a logarithm can tell.
    result = run("poiseuille-stability.par", "MESH.elements=1,5", "GENERAL.polynomialOrder=12",
                 "MODES.subspace=20", "MODES.tolerance=1e-6", command="eigen")
    for key in ("eigenvalues", "adjoint_eigenvalues"):
        print(key, result.values(key))
        assert abs(result.values(key)[0] - (0.0022349756 + 0.2498915365j)) < 1e-6


@pytest.mark.parametrize("solver", ["direct", "iterative"])
def test_a_fast_mode_that_converges_first_does_not_pass_for_the_least_stable(run, solver):
    result = run("stream.par", "GENERAL.endTime=0.1", "VELOCITY.viscosity=0.002", "MESH.y=-1, 1",
                 "GENERAL.polynomialOrder=6", "MESH.elements=2, 2", "VELOCITY.initial=1 - y^2, 0",
                 "BOUNDARY.ymin=wall", "BOUNDARY.ymax=wall", "MODES.adjoint=no",
                 "MODES.tolerance=1e-4", f"GENERAL.solver={solver}", command="eigen")
    assert result.values()[0] == pytest.approx(-0.002 * np.pi**2 / 4, abs=1e-4)


def test_a_run_that_is_far_too_short_is_lengthened(run):
    result = run("poiseuille-stability.par", "GENERAL.endTime=0.2", "MODES.adjoint=no",
                 command="eigen")
    assert "starts again" in result.stdout
    assert result.values()[0] == pytest.approx(0.0022349756 + 0.2498915365j, abs=1e-6)
    assert result.values("multipliers") == pytest.approx(np.exp(0.2 * result.values()))


def test_the_modes_of_a_uniform_stream(run):
    result = run("stream.par", "MODES.count=3", command="eigen")
    for key in ("eigenvalues", "adjoint_eigenvalues"):
        assert result.values(key) == pytest.approx([0, -0.1, -0.2 + 1j], abs=1e-4)
    assert max(result.summary["residuals"] + result.summary["adjoint_residuals"]) < 1e-8
    x, y, _ = result.field("/mesh/points").T
    wave = np.exp(-1j * x)[:, None] * np.stack([np.cos(y), 1j * np.sin(y), 0 * y], axis=1)
    overlap = result.product(wave.conj(), result.mode("direct3")) / result.norm(abs(wave))
    assert abs(overlap) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("stepper", ["bdf1", "bdf2", "bdf3"])
def test_eigenvalues_do_not_depend_on_the_length_of_the_run(run, stepper):
    short, long = (run("stream.par", *VORTEX, "MODES.count=2", f"GENERAL.timeStepper={stepper}",
                       f"GENERAL.endTime={time}", command="eigen") for time in (0.2, 1.5))
    assert short.values() == pytest.approx(long.values(), abs=1e-7)
    assert short.values("adjoint_eigenvalues") == pytest.approx(long.values(), abs=1e-7)


def test_direct_and_adjoint_modes_are_biorthogonal(run):
    result = run("stream.par", *VORTEX, "BOUNDARY.xmax=outflow", "MODES.count=2",
                 "GENERAL.dt=0.002", command="eigen")
    assert result.values()[0].imag > 1
    direct, adjoint = result.mode("direct1"), result.mode("adjoint1")
    assert result.product(direct, direct.conj()) == pytest.approx(1)
    assert result.product(direct.real, direct.imag) == pytest.approx(0, abs=1e-12)
    assert abs(result.product(adjoint, direct)) > 0.1
    assert abs(result.product(adjoint, direct.conj())) < 1e-4
    assert abs(result.product(adjoint, result.mode("direct2"))) < 1e-4


@pytest.mark.parametrize("command,key,name", [("growth", "growths", "growth1/final"),
                                              ("eigen", "adjoint_eigenvalues", "direct1/real")])
def test_solvers_and_ranks_agree(run, command, key, name):
    case = ["stream.par", *VORTEX, "GENERAL.dt=0.04", "GENERAL.endTime=0.8", "MODES.subspace=6",
            "MODES.tolerance=1e-4", "VELOCITY.viscosity=0.05"]
    alone = run(*case, command=command)
    for solver in ("direct", "iterative"):
        shared = run(*case, f"GENERAL.solver={solver}", command=command, ranks=3)
        assert (shared.summary["active_ranks"], shared.summary["solver"]) == (3, solver)
        assert np.allclose(shared.summary[key], alone.summary[key], rtol=1e-7, atol=0)
        overlap = alone.dot(alone.field(f"/modes/{name}"), shared.field(f"/modes/{name}"))
        assert abs(overlap) == pytest.approx(alone.norm(alone.field(f"/modes/{name}"))**2)


@pytest.mark.parametrize("command,overrides,cause", [
    ("eigen", ["GENERAL.endTime=0.04", "MODES.iterations=1", "MODES.subspace=4"], "not converge"),
    ("growth", ["GENERAL.endTime=0.04", "MODES.iterations=1", "MODES.subspace=4"], "not converge"),
    ("growth", ["GENERAL.dt=5", "GENERAL.endTime=5000"], "blew up")])
def test_a_failure_names_its_cause(run, command, overrides, cause):
    result = run("stream.par", *overrides, command=command, expect=1)
    assert cause in result.stderr
    assert result.summary["status"] == "failed"


def test_a_run_of_exactly_one_period_is_not_taken_for_a_steady_mode(run):
    case = ["stream.par", "MODES.count=3", "GENERAL.endTime=", "GENERAL.numSteps=628",
            "MODES.subspace=8", "VELOCITY.viscosity=0.2"]
    dt = 0.01
    for _ in range(2):  # the step's own frequency depends a little on dt
        found = run(*case, f"GENERAL.dt={dt!r}", "GENERAL.numSteps=400", command="eigen")
        dt = 2 * np.pi / 628 / found.summary["eigenvalues"][2][1]
    result = run(*case, f"GENERAL.dt={dt!r}", "MODES.tolerance=1e-6", command="eigen", expect=1)
    assert "cannot be told apart" in result.stderr


@pytest.mark.parametrize("overrides,cause", [
    (["GENERAL.variableDt=yes"], "needs a fixed step"),
    (["GENERAL.endTime=", "GENERAL.steadyTol=1e-6"], "a known length"),
    (["MODES.count=0"], "count"), (["MODES.tolerance=2"], "below 1"),
    (["MODES.count=3", "MODES.subspace=4"], "subspace")])
def test_bad_input_is_refused(run, overrides, cause):
    result = run("stream.par", *overrides, command="eigen", expect=2)
    assert cause in result.stderr
    assert not result.folder.exists()
