"""Searches with terms, signals and shapes, within bounds and constraints."""
import signal

import numpy as np
import pytest

from harness import at_step

AREA = ["TERM_AREA.type=integral", "TERM_AREA.integrand=1", "TERM_AREA.at=end"]
EFFORT = ["TERM_EFFORT.type=control", "TERM_EFFORT.control=push"]
SMOOTH = ["OBJECTIVE.value=enstrophy + 0*drag", "TERM_ENSTROPHY.integrand=(uy_x - ux_y)^2"]


def search(run, *overrides, case="bump.par", **how):
    return run(case, "OPTIMIZE.iterations=6", *overrides, command="optimize", **how)


def assert_reproduced(run, result, ranks=1):
    again = run(result.folder / "optimum.par", ranks=ranks).summary
    assert again["objective"] == pytest.approx(result.summary["optimize"]["objective"], rel=1e-9)
    assert again.get("terms") == pytest.approx(result.summary.get("terms"), rel=1e-9)
    last = result.table("iterations.csv")[-1]
    assert {name: last[name] for name in result.summary["terms"]} == result.summary["terms"]


def test_numbers_and_knots_end_on_their_bounds(run):
    result = search(run, "ADJOINT.controls=push, viscosity, bump", "BOUNDS.push=-0.1, 0.35",
                    "BOUNDS.viscosity=0.03, 0.07", "BOUNDS.bump=0.12, inf",
                    "OPTIMIZE.iterations=30", "SIGNAL_PUSH.values=0.4*sin(50*t)",
                    "SIGNAL_PUSH.knots=8", *SMOOTH)
    found, table = result.summary["optimize"], result.table("iterations.csv")
    assert found["controls"] == pytest.approx({"viscosity": 0.07, "bump": 0.12}, rel=1e-14)
    assert table["viscosity"].max() <= 0.07 and table["bump"].min() >= 0.12
    assert -0.1 == min(found["signals"]["push"]) and max(found["signals"]["push"]) <= 0.35
    assert found["stop"] == "tolerance" and np.all(np.diff(table["objective"]) < 0)
    assert_reproduced(run, result)


@pytest.mark.parametrize("control", ["force", "initial", "push"])
@pytest.mark.parametrize("at_rest", [False, True])
def test_a_cost_is_held_at_a_small_value_from_no_change(run, control, at_rest):
    rest = ["VELOCITY.initial=0, 0"] if at_rest else []
    result = search(run, *SMOOTH, *rest, "SIGNAL_PUSH.values=0", "SIGNAL_PUSH.knots=4",
                    "VELOCITY.force=0, 0", "BOUNDARY.ymax=velocity(push, 0)",
                    f"ADJOINT.controls={control}", "OPTIMIZE.goal=maximize",
                    "TERM_COST.type=control", f"TERM_COST.control={control}",
                    "CONSTRAINTS.cost=1e-9")
    table = result.table("iterations.csv")
    np.testing.assert_allclose(table["cost"], 1e-9, rtol=1e-6)
    assert len(table) > 1 and np.all(np.diff(table["objective"]) > 0)


def test_a_cold_wall_stays_cold_while_the_mesh_moves(run):
    assert_reproduced(
        run,
        search(run, "ADJOINT.controls=bump, source", "TEMPERATURE.conductivity=0.1",
               "TEMPERATURE.source=1", "TEMPERATURE_BOUNDARY.ymax=value(0)",
               "OPTIMIZE.iterations=0", "TERM_ENSTROPHY.integrand=(temp - 0.4*y)^2"))


def test_a_thousand_knots_come_back_from_the_optimum(run):
    result = search(run, "ADJOINT.controls=push", "SIGNAL_PUSH.values=0", "SIGNAL_PUSH.knots=1000",
                    *EFFORT, "TERM_EFFORT.smoothness=1e-4",
                    "OBJECTIVE.value=drag + enstrophy + effort", "BOUNDS.push=-1, 1")
    assert result.summary["optimize"]["objective"] < result.summary["optimize"]["first_objective"]
    assert_reproduced(run, result)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_constraint_on_the_flow_holds_at_every_iteration(run, ranks):
    result = search(run, "ADJOINT.controls=push", *EFFORT, "OBJECTIVE.value=effort",
                    "CONSTRAINTS.drag=0.3", "CONSTRAINTS.enstrophy=-inf, inf",
                    "OPTIMIZE.iterations=20", ranks=ranks)
    np.testing.assert_allclose(result.table("iterations.csv")["drag"], 0.3, rtol=1e-6)
    # At the optimum the two gradients are parallel.
    effort, drag = (np.array(
        run(result.folder / "optimum.par",
            f"OBJECTIVE.value={name} + 0*effort").summary["gradient"]["signals"]["push"])
                    for name in ("effort", "drag"))
    assert abs(effort @ drag) == pytest.approx(
        np.linalg.norm(effort) * np.linalg.norm(drag), rel=1e-8)


@pytest.mark.parametrize("ranks,box", [(1, False), (3, True)])
def test_a_shape_moves_only_its_movable_walls_at_a_fixed_area(run, ranks, box):
    start = run("bump.par", "MESH.map=" * box or "PARAMETERS.bump=0.1")
    case = [
        "ADJOINT.controls=shape, force", *["MESH.map="] * box, *AREA, "CONSTRAINTS.area=2",
        "OPTIMIZE.movable=ymin", f"VELOCITY.initial=file({start.folder}/fields.h5)",
        "VELOCITY.force=0.3, 0", "OUTPUT.probes=(1, 0.7)", *SMOOTH, "TERM_COST.type=control",
        "TERM_COST.control=shape", "TERM_COST.smoothness=0.1", "TERM_PUSH.type=control",
        "TERM_PUSH.control=force", "OBJECTIVE.value=enstrophy + 0*drag + cost + push"
    ]
    result = search(run, *case, ranks=ranks)
    table = result.table("iterations.csv")
    assert len(table) == 7 and np.all(np.diff(table["objective"]) < 0)
    np.testing.assert_allclose(table["area"], 2, rtol=1e-8)
    before, moved = start.field("/mesh/points"), result.field("/change/shape")
    np.testing.assert_allclose(result.field("/mesh/points"), before + moved, atol=1e-14)
    assert np.abs(moved).max() > 1e-3 and np.all(moved[np.isclose(before[:, 1], 1)] == 0)
    assert_reproduced(run, result)
    again = run(result.folder / "optimum.par")
    np.testing.assert_allclose(
        again.table("history.csv")["probe1_u"],
        result.table("history.csv")["probe1_u"], atol=1e-9)
    np.testing.assert_allclose(again.field("/gradient/shape"), result.field("/gradient/shape"),
                               atol=1e-7)


def test_a_step_that_inverts_an_element_is_shortened(run):
    """The least area lies where the floor meets the lid."""
    result = search(run, "ADJOINT.controls=bump", "PARAMETERS.bump=0.8",
                    "MESH.map=x, y + bump*(1 - y)", *AREA, "GENERAL.dt=1e-6",
                    "OBJECTIVE.value=area + 0*(drag + enstrophy)")
    bumps = result.table("iterations.csv")["bump"]
    assert np.all(np.diff(bumps) > 0) and 0.95 < bumps[-1] < 1
    assert "a longer step failed" in result.stderr and "is inverted" in result.stderr


@pytest.mark.parametrize("overrides,name", [
    (["ADJOINT.controls=push", "CONSTRAINTS.enstrophy=-inf, -1"], "enstrophy"),
    (["ADJOINT.controls=push", *AREA, "CONSTRAINTS.area=3"], "area"),
    (["ADJOINT.controls=length", *AREA, "CONSTRAINTS.area=3, 4", "BOUNDS.length=1, 2.5"], "area")])
def test_a_constraint_that_cannot_be_met_is_named(run, overrides, name):
    result = search(run, *overrides, expect=1)
    assert f"the constraint on '{name}' cannot be met" in result.stderr
    assert not (result.folder / "optimum.par").exists()


@pytest.mark.parametrize("ranks,interruption", [(1, at_step(150, signal.SIGKILL)),
                                                (3, at_step(130, rank=1))])
def test_a_resumed_search_keeps_its_bits(run, ranks, interruption):
    case = [
        "bump.par", "OPTIMIZE.iterations=8", *AREA, "CONSTRAINTS.area=2.1",
        "CONSTRAINTS.drag=0.2, inf", "BOUNDS.push=-1, 1", *SMOOTH
    ]
    how = {"command": "optimize", "ranks": ranks}
    broken = run(*case, expect=None, **how, **interruption)
    resumed, whole = run.resume(broken, *case, **how), run(*case, **how)
    assert broken.code != 0 and "resuming after" in resumed.stdout
    assert resumed.outcome == whole.outcome
    assert resumed.summary["optimize"] == whole.summary["optimize"]


def test_a_search_goes_on_from_a_guess_at_another_energy(run):
    case = [
        "ADJOINT.controls=initial", "OPTIMIZE.goal=maximize", "TERM_COST.type=control",
        "TERM_COST.control=initial", "OBJECTIVE.value=drag + enstrophy + cost"
    ]
    first = search(run, *case, "OPTIMIZE.initialEnergy=0.01")
    assert first.summary["terms"]["cost"] == pytest.approx(0.01, rel=1e-12)
    assert_reproduced(run, first)
    second = search(run, *case, "OPTIMIZE.initialEnergy=0.04", "OPTIMIZE.iterations=0",
                    f"OPTIMIZE.initialGuess=file({first.folder}/fields.h5:/change/initial)",
                    ranks=3)
    np.testing.assert_allclose(second.field("/change/initial"), 2 * first.field("/change/initial"),
                               atol=1e-9)


@pytest.mark.parametrize(
    "overrides,words",
    [(["ADJOINT.controls=shape, initial"], "cannot keep a change to 'initial' divergence-free"),
     (["OPTIMIZE.initialGuess=1, 0"], "initialGuess: it needs 'initial'"),
     (["ADJOINT.controls=initial", "OPTIMIZE.initialEnergy=1", "OPTIMIZE.initialGuess=0*x, 0"
       ], "initialGuess has no divergence-free part"),
     (["ADJOINT.controls=bump, length", "BOUNDS.length=20*bump, 3"], "[BOUNDS] uses it"),
     (["ADJOINT.controls=bump", "OPTIMIZE.movable=ymin"], "movable: it needs 'shape'"),
     (["BOUNDARY.ymax=symmetry", "OPTIMIZE.movable=ymax"], "'ymax' is a symmetry plane")])
def test_what_a_search_cannot_do_is_refused(run, overrides, words):
    assert words in search(run, *overrides, expect=2).stderr
