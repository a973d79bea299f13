"""'int': starting from a field on another mesh."""
import h5py
import numpy as np
import pytest

from harness import Runner
from nek_formats import REFERENCE, field_bytes, needs_reference
from test_mesh_files import ring
from test_stored_fields import SOLID, assert_holds_the_polynomial, split_field

SET_UP = ["OBJECTIVE.type=", "GENERAL.numSteps=0", "BOUNDARY.ymax="]
# The domain of SOLID, with other elements, bent in another way.
OTHER = [*SOLID, "VELOCITY.initial=", "MESH.elements=2, 3, 3", "GENERAL.polynomialOrder=4",
         "MESH.map=x + 0.1*y^2, y, z + 0.1*x*y + 0.3*z*(1 - z)*sin(4*x)"]


@pytest.fixture(scope="module")
def solid(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("solid"))("cavity2d.par", *SOLID)


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("flat"))(
        "cavity2d.par", *SET_UP, "MESH.elements=4, 4", "VELOCITY.initial=x*y, 1 - y^2")


def test_a_curved_mesh_gives_the_same_bits_on_any_ranks(run, solid):
    start = f"GENERAL.startFrom={solid.folder}/fields.h5 int"
    one, five = (run("cavity2d.par", *OTHER, start, ranks=ranks) for ranks in (1, 5))
    assert_holds_the_polynomial(one, 1e-13)
    np.testing.assert_array_equal(one.field("/initial/velocity"), five.field("/initial/velocity"))


def test_nek5000_files_split_or_in_single_precision(run, solid, tmp_path):
    path = split_field(solid, tmp_path, 5, 5)[3]
    result = run("cavity2d.par", *OTHER, f"GENERAL.startFrom={path} INT U", ranks=3)
    assert_holds_the_polynomial(result, 1e-13)
    assert result.summary["time"] == 2.5
    points, velocity = (solid.field(name).reshape(12, -1, 3)
                        for name in ("/mesh/points", "/final/velocity"))
    path.write_bytes(field_bytes(points, velocity, 2.5, 4, ">"))
    assert_holds_the_polynomial(run("cavity2d.par", *OTHER, f"VELOCITY.initial=file({path} int)"),
                                5e-7)


def test_a_deformed_mesh_takes_the_nearest_points_of_a_ring(run_on):
    """From a 2D field to layers of a ring that is thicker on both sides, and turned."""
    old = run_on(ring(2), "GENERAL.polynomialOrder=15", "VELOCITY.initial=x*y, x - y")
    r, angle = "(1.2*sqrt(x^2 + y^2) - 0.3)", "(atan2(y, x) + 0.4)"
    new = run_on(ring(2), f"MESH.map={r}*cos{angle}, {r}*sin{angle}, z", "MESH.extrude=2, 0, 1",
                 f"VELOCITY.initial=file({old.folder}/fields.h5:/initial/velocity int)", ranks=3)
    x, y, _ = new.field("/mesh/points").T
    radii = np.hypot(x, y)
    assert (radii.min(), radii.max()) == pytest.approx((0.9, 2.1))
    x, y = np.array([x, y]) * np.clip(radii, 1, 2) / radii
    np.testing.assert_allclose(new.field("/initial/velocity").T, [x * y, x - y, 0 * x],
                               rtol=0, atol=1e-7)


def test_a_periodic_flow_goes_on_as_on_its_own_mesh(run):
    keys = ["OBJECTIVE.type=", "GENERAL.polynomialOrder=13", "GENERAL.endTime=", "GENERAL.dt=1e-3",
            "GENERAL.numSteps=2"]
    old = run("eddy.par", *keys, "MESH.elements=6, 6")
    keys += ["MESH.elements=7, 5"]
    own = run("eddy.par", *keys)
    moved = run("eddy.par", *keys, "VELOCITY.initial=",
                f"GENERAL.startFrom={old.folder}/fields.h5:/initial/velocity int", ranks=3)
    assert abs(own.field("/final/velocity")).max() > 1
    assert abs(moved.field("/final/velocity") - own.field("/final/velocity")).max() < 1e-6


@needs_reference
def test_a_field_that_nek5000_wrote(run):
    ours = run("cavity2d.par", "OBJECTIVE.type=")
    ours, theirs = (run("cavity2d.par", *SET_UP, "MESH.elements=5, 3", f"GENERAL.startFrom={path}")
                    for path in (f"{ours.folder}/fields.h5 int",
                                 f"{REFERENCE}/meshes/cavity0.f00001 int"))
    assert abs(theirs.field("/initial/velocity") - ours.field("/initial/velocity")).max() < 1e-6


def test_a_point_outside_is_named_with_its_line_on_any_ranks(run, flat, tmp_path):
    """A twentieth of the old mesh's diagonal is 0.0707."""
    case = tmp_path / "wider.par"
    case.write_text(f"[GENERAL]\ndt = 1\nnumSteps = 0\nstartFrom = {flat.folder}/fields.h5 int\n"
                    "[VELOCITY]\nviscosity = 1\n[MESH]\nelements = 3, 3\n")
    run(case, "MESH.y=0, 1.07")
    for ranks in 1, 3:
        refused = run(case, "MESH.y=0, 1.072", ranks=ranks, expect=2)
        assert refused.stderr.count(
            f"wider.par:4: startFrom: {flat.folder}/fields.h5: the point (0, 1.072) is outside the "
            "old mesh, by more than a slight deformation; that mesh spans x = 0 to 1, y = 0 to 1"
        ) == 1, refused.stderr
        assert not refused.folder.exists()


@pytest.mark.parametrize("keys", [["MESH.elements=3, 3"], ["MESH.elements=2, 8"],
                                  ["MESH.elements=4, 4, 1", "VELOCITY.initial="]], ids=str)
def test_without_int_another_mesh_is_refused_with_a_hint(run, flat, keys):
    refused = run("cavity2d.par", *SET_UP, *keys, f"GENERAL.startFrom={flat.folder}/fields.h5",
                  expect=2)
    assert "; to interpolate, add 'int' after the name" in refused.stderr


def spoiled(name, row):
    def spoil(file):
        file[name][row, 0] = np.inf
    return spoil


@pytest.mark.parametrize("change,message", [
    (lambda file: file.pop("/mesh/points"), "'int' needs the points of the old mesh"),
    (lambda file: file.attrs.pop("order"), "'int' needs the attributes"),
    (lambda file: file.attrs.modify("order", 6), "has 1024 rows, but 16 elements of order 6"),
    (lambda file: file.attrs.modify("dimension", 3), "cannot be interpolated to a 2D case"),
    (spoiled("/mesh/points", -1), "element 16, in the order stored, has a position that is not"),
    (spoiled("/final/velocity", 70), "element 2, in the order stored, has a value that is not")])
def test_a_file_that_cannot_be_interpolated_is_refused(run, flat, tmp_path, change, message):
    path = tmp_path / "a.h5"
    path.write_bytes((flat.folder / "fields.h5").read_bytes())
    with h5py.File(path, "r+") as file:
        change(file)
    refused = run("cavity2d.par", *SET_UP, "MESH.elements=3, 3", f"GENERAL.startFrom={path} int",
                  ranks=3 if "element" in message else 1, expect=2)
    assert refused.stderr.count(message) == 1, refused.stderr
