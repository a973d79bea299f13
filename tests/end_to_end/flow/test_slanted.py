"""Symmetry planes at any angle."""
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from nek_formats import box

TIGHT = ["VELOCITY.residualTol=1e-12", "PRESSURE.residualTol=1e-12"]
SMALL = [*TIGHT, "GENERAL.polynomialOrder=3", "GENERAL.numSteps=4", "GENERAL.dt=0.02",
         "OBJECTIVE.type=energy"]
TURNS = {2: Rotation.from_rotvec([0, 0, 0.7]).as_matrix()[:2, :2],
         3: Rotation.from_rotvec([0.4, -0.8, 0.5]).as_matrix()}


def times(matrix, terms):
    return ["(" + " + ".join(f"({a:.17g})*({term})" for a, term in zip(row, terms)) + ")"
            for row in matrix]


def corner(turn):
    """Overrides for a box that is turned, with its data. A plane of each axis is symmetric."""
    dimension = len(turn)
    place = dict(zip("xyz", times(turn.T, "xyz") + ["0"]))

    def vector(*terms):
        return ", ".join(times(turn, [term.format(**place) for term in terms]))
    return [*SMALL, "MESH.elements=3, 2" + ", 1" * (dimension == 3), "PARAMETERS.lid=1",
            "MESH.map=" + ", ".join(times(turn, "xyz")), "BOUNDARY.xmin=symmetry",
            "BOUNDARY.ymin=symmetry", *["BOUNDARY.zmin=symmetry"] * (dimension == 3),
            "BOUNDARY.ymax=velocity(" + vector("lid*sin(pi*{x})", "0", "0") + ")",
            "VELOCITY.initial=" + vector("sin(2*{x} + {z})", "{x}*{y}", "cos({y})"),
            "VELOCITY.force=" + vector("{y}", "1 + {x}^2", "{x} + t"),
            "ADJOINT.controls=initial, force, boundary, viscosity, lid"]


@pytest.mark.parametrize("dimension,ranks,scheme", [
    (2, 1, "ADJOINT.method=discrete"), (2, 3, "ADJOINT.method=continuous"),
    (3, 1, "ADJOINT.method=continuous"), (3, 3, "ADJOINT.method=discrete"),
    (3, 3, "GENERAL.extrapolation=oifs")])
def test_a_turned_copy_gives_the_same_numbers(run_on, dimension, ranks, scheme):
    turn = TURNS[dimension]
    upright = run_on(b"", *corner(np.eye(dimension)), scheme)
    turned = run_on(b"", *corner(turn), scheme, ranks=ranks)
    assert turned.summary["objective"] == pytest.approx(upright.summary["objective"], rel=1e-8)
    assert turned.norm(turned.gradient) == pytest.approx(upright.norm(upright.gradient), rel=1e-8)
    for name in "/final/velocity", "/gradient/initial", "/gradient/force", "/gradient/boundary":
        expected = upright.field(name)[:, :dimension] @ turn.T
        np.testing.assert_allclose(turned.field(name)[:, :dimension], expected, rtol=0,
                                   atol=1e-8 * abs(expected).max())


@pytest.mark.parametrize("degrees,dimension", [(20, 2), (165, 2), (60, 3)])
def test_nothing_crosses_the_planes_of_a_wedge(run_on, degrees, dimension):
    angle = math.radians(degrees)
    edges = np.array([(1, 0.2, 0), (math.cos(angle + 0.2), math.sin(angle + 0.2), 0),
                      (0.3, 0.1, 1)])[:dimension, :dimension]
    mesh = box((2, 2, 1)[:dimension], ["SYM", "W"] * dimension, seed=2,
               place=lambda *point: point @ edges)
    result = run_on(mesh, *SMALL, "VELOCITY.force=1 - y, x" + ", x*y" * (dimension == 3),
                    "ADJOINT.controls=initial, force, viscosity", command="check", ranks=3)
    assert result.summary["check"]["dot_product"] < 1e-11
    normals = np.linalg.inv(edges)
    places = result.field("/mesh/points")[:, :dimension] @ normals
    for name in "/final/velocity", "/gradient/initial":
        flow = result.field(name)[:, :dimension] @ normals
        for axis in range(dimension):
            on_plane = abs(flow[abs(places[:, axis]) < 1e-12])
            assert on_plane[:, axis].max() < 1e-13 * on_plane.max()
            assert on_plane.max() > 0.01 * abs(flow).max()


def test_a_slanted_plane_in_single_precision_has_no_corners(run_on):
    turn = TURNS[2]
    mesh = box((8, 1), ["W", "W", "SYM", "W"], place=lambda *point: turn @ point + 30)
    flow = [*SMALL, "VELOCITY.force=30 - y, x - 30"]
    assert run_on(mesh.to_bytes(version=1), *flow).summary["objective"] == pytest.approx(
        run_on(mesh, *flow).summary["objective"], rel=1e-3)


def test_differences_at_every_node(run_on):
    result = run_on(b"", *corner(TURNS[2]), "MESH.elements=2, 1", "GENERAL.numSteps=2",
                    "ADJOINT.controls=initial", command="check", flags=["--pointwise"])
    assert result.summary["check"]["from_pointwise"]["l2"] < 1e-6


def test_growth_of_a_turned_copy(run_on):
    upright, turned = (
        run_on(b"", *corner(turn), "MESH.elements=2, 1", "MODES.tolerance=1e-8", command="growth")
        for turn in (np.eye(2), TURNS[2]))
    assert turned.summary["growth"] == pytest.approx(upright.summary["growth"], rel=1e-8)
