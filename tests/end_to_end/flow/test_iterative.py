"""The iterative solver, on boxes and on curved elements."""
import numpy as np
import pytest

TIGHT = ["PRESSURE.residualTol=1e-11", "VELOCITY.residualTol=1e-11"]
CURVED = {
    "mixed2d.par": [
        "MESH.map=x + 0.08*sin(pi*x)*sin(2*pi*y), y + 0.06*sin(pi*x)*(1 - y)", "GENERAL.numSteps=8",
        "GENERAL.solver=iterative"
    ],
    "mixed3d.par": [
        "MESH.map=x + 0.05*sin(pi*x)*sin(2*pi*z), y + 0.06*sin(x)*(1 - y), z + 0.1*x*y",
        "GENERAL.numSteps=4"
    ]
}


@pytest.mark.parametrize("case,ranks", [("mixed2d.par", 1), ("mixed3d.par", 2), ("periodic.par", 1),
                                        ("cavity2d.par", 1)])
def test_both_solvers_agree_on_boxes(run, case, ranks):
    direct, iterative = (run(case, "OBJECTIVE.type=energy", f"GENERAL.solver={solver}", *TIGHT,
                             ranks=ranks) for solver in ("direct", "iterative"))
    assert iterative.summary["solver"] == "iterative"
    assert iterative.summary["iterations"]["pressure"] > 1
    for name in ["/final/velocity", "/gradient/initial"]:
        gap = direct.norm(iterative.field(name) - direct.field(name)) / direct.norm(
            direct.field(name))
        print(case, name, gap)
        assert gap < 1e-8


@pytest.mark.parametrize("solver", ["direct", "iterative"])
def test_warped_cavity_has_its_known_energy(run, solver):
    result = run("cavity2d.par",
                 "MESH.map=x + 0.08*sin(pi*x)*sin(2*pi*y), y + 0.06*sin(2*pi*x)*sin(pi*y)",
                 "OBJECTIVE.type=", f"GENERAL.solver={solver}", *TIGHT)
    assert result.summary["kinetic_energy"] == pytest.approx(2.196032379291e-02, rel=1e-7)


@pytest.mark.parametrize("case", CURVED)
def test_gradient_matches_differences(run, case):
    check = run(case, *CURVED[case], command="check").summary["check"]
    print(case, check["relative_error"])
    assert check["relative_error"] < 1e-6


@pytest.mark.parametrize("solver", ["direct", "iterative"])
def test_gradient_matches_differences_across_curved_periodic_sides(run, solver):
    result = run("periodic.par", "MESH.map=x + 0.3*sin(2*y) + 0.1*sin(x), y + 0.15*cos(x)*(2 + y)",
                 "GENERAL.polynomialOrder=5", "GENERAL.numSteps=6", "OBJECTIVE.type=energy",
                 f"GENERAL.solver={solver}", command="check", ranks=3)
    summary, check = result.summary, result.summary["check"]
    print(check["relative_error"])
    assert summary["active_ranks"] == 3 and summary["solver"] == solver
    assert check["relative_error"] < 1e-6 and check["taylor_order"] == pytest.approx(2, abs=0.1)


# The last two have the coarse solve by multigrid, and multigrid alone.
@pytest.mark.parametrize(
    "case,overrides",
    [("mixed2d.par", []), ("mixed3d.par", []),
     ("mixed2d.par", [
         "MESH.elements=40,30", "MESH.x=0,2", "MESH.y=", "GENERAL.polynomialOrder=3",
         "GENERAL.dt=2e-3"
     ]),
     ("mixed2d.par",
      ["MESH.elements=4,100", "MESH.y=", "GENERAL.polynomialOrder=3", "GENERAL.dt=1e-3"])])
def test_same_bits_under_every_strategy(run, case, overrides):
    gradients = {
        run(case, *CURVED[case], *overrides, f"CHECKPOINT.strategy={strategy}",
            "CHECKPOINT.snapshots=2", "CHECKPOINT.stride=3", ranks=3).gradient.tobytes()
        for strategy in (["all", "twolevel"]
                         if overrides else ["all", "twolevel", "offline", "online", "resilient"])
    }
    assert len(gradients) == 1


@pytest.mark.parametrize("method", ["discrete", "continuous"])
def test_scaling_the_objective_only_scales_the_gradient(run, method):
    plain, scaled = (run("mixed2d.par", *CURVED["mixed2d.par"], f"ADJOINT.method={method}",
                         f"OBJECTIVE.weight={weight}") for weight in (1, 1e-12))
    gap = np.abs(scaled.gradient / 1e-12 - plain.gradient).max() / np.abs(plain.gradient).max()
    print(method, gap)
    assert gap < 1e-12
    assert scaled.summary["kinetic_energy"] == plain.summary["kinetic_energy"]


def test_tiny_flow_is_solved_as_well_as_a_large_one(run):
    overrides = [
        "OBJECTIVE.type=", "PARAMETERS.lidSpeed=1e-12", "PARAMETERS.swirl=1e-12",
        "GENERAL.numSteps=10"
    ]
    direct, iterative = (run("cavity2d.par", *overrides,
                             f"GENERAL.solver={solver}").summary["kinetic_energy"]
                         for solver in ("direct", "iterative"))
    assert iterative == pytest.approx(direct, rel=1e-8, abs=0)


def test_solve_that_does_not_converge_exits_1(run):
    result = run("cavity2d.par", "GENERAL.solver=iterative", "PRESSURE.residualTol=1e-300",
                 expect=1)
    assert "step 1: the pressure solve did not converge" in result.stderr


@pytest.mark.parametrize(
    "overrides,cause",
    [(["MESH.map=x, y + 0.1*x^2"], "element 9 has a symmetry face that is curved"),
     (["MESH.map=x + sin(pi*x), y"], "is inverted"),
     (["BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic", "MESH.map=x*(1 + 0.1*y), y"
       ], "periodic face of element")])
def test_refusals(run, overrides, cause):
    assert cause in run("mixed2d.par", *overrides, ranks=3, expect=2).stderr


def test_no_direct_solver_takes_a_curved_3d_mesh(run):
    result = run("mixed3d.par", *CURVED["mixed3d.par"], "GENERAL.solver=direct", ranks=3, expect=2)
    assert "needs a box without a map, or a mesh in 2D" in result.stderr
