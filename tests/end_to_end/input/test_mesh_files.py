"""Mesh files: their volumes, the flow on them, and what is wrong with broken ones."""
import math
import re
import struct

import numpy as np
import pytest

from harness import HERE
from nek_formats import CORNERS, FACES, REFERENCE, Re2, box, needs_reference

SEEDS = HERE.parent / "fuzz" / "seeds" / "mesh"
TIGHT = ["VELOCITY.residualTol=1e-12", "PRESSURE.residualTol=1e-12"]
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


def volume(result):
    return result.field("/mesh/mass").sum()


def ring(dimension):
    """Radii 1 and 2, and in 3D a unit height."""
    rays = [np.array([math.cos(k * math.pi / 2), math.sin(k * math.pi / 2)]) for k in range(5)]
    mesh = Re2([])
    for element, (a, b) in enumerate(zip(rays, rays[1:]), 1):
        flat = [a, 2 * a, 2 * b, b]
        mesh.elements.append(np.array(
            flat if dimension == 2 else [(*corner, z) for z in (0, 1) for corner in flat]))
        for layer in range(dimension - 1):
            mesh.curves += [(element, 4 * layer + 2, (2, math.nan), "C"),
                            (element, 4 * layer + 4, (-1,), "C")]
        mesh.boundaries += [(element, face, (), "W") for face in (2, 4, 5, 6)[:2 * dimension - 2]]
    return mesh


def shell():
    """Between spheres of radii 1 and 2 about (1, 2, 3), with each face once on the outside."""
    mesh, center = Re2([]), np.array([1, 2, 3])
    for element, normal in enumerate(FACES, 1):
        outward = CORNERS @ normal
        rays = (CORNERS + np.outer(1 - outward, normal)) / math.sqrt(3)
        mesh.elements.append(center + rays * np.where(outward > 0, 2, 1)[:, None])
        inner = 1 + FACES.tolist().index((-normal).tolist())
        for face, radius in (element, 2), (inner, 1):
            mesh.curves.append((element, face, (*center, radius), "s"))
            mesh.boundaries.append((element, face, (), "W"))
    return mesh


@pytest.mark.parametrize("version,order,dimension", [
    (1, "<", 3), (1, ">", 2), (2, ">", 3), (3, "<", 2), (4, "<", 3), (4, ">", 2)])
def test_arcs_in_every_version_and_byte_order(run_on, version, order, dimension):
    result = run_on(ring(dimension).to_bytes(version, order), "GENERAL.polynomialOrder=11")
    assert volume(result) == pytest.approx(3 * math.pi, rel=1e-11)


def test_spheres(run_on):
    result = run_on(shell(), "GENERAL.polynomialOrder=11", ranks=3)
    assert volume(result) == pytest.approx(28 * math.pi / 3, rel=1e-8)
    radii = np.linalg.norm(result.field("/mesh/points") - (1, 2, 3), axis=1)
    assert np.sum(abs(radii - 1) < 1e-14) == np.sum(abs(radii - 2) < 1e-14) == 6 * 12**2


def test_solid_elements_are_left_out_and_a_map_moves_the_rest(run_on):
    mesh = box((2, 1), "WWWW")
    mesh.elements.append(np.add(SQUARE, (1, 0)))
    mesh.curves.append((3, 2, (2.1, 0.5), "m"))
    assert volume(run_on(mesh.to_bytes(fluid=2), "MESH.map=3*x + y^2, y")) == pytest.approx(3)


@pytest.mark.parametrize("path", sorted(SEEDS.glob("*.msh")), ids=lambda path: path.stem)
def test_files_that_gmsh_wrote(run_on, path):
    """Linked ends need no entry. Front and back have no link, and are matched by position."""
    _, dimension, nodes, *_ = path.stem.split("-")
    solid = dimension == "3d"
    result = run_on(path.read_bytes(), "BOUNDARY.FLOOR=wall", "BOUNDARY.The Arch=wall",
                    "VELOCITY.initial=x, 0" + ", z" * solid, "GENERAL.polynomialOrder=4",
                    *["BOUNDARY.front=periodic", "BOUNDARY.id4=periodic"] * solid)
    bulge = 4 * math.sin(math.pi / 8) * (1 - math.cos(math.pi / 8)) * 2 / 3
    curved = int(nodes) > (8 if solid else 4)
    assert volume(result) == pytest.approx(1 + math.sqrt(2) + 2 * bulge * curved, rel=1e-8)
    points, velocity = result.field("/mesh/points"), result.field("/initial/velocity")
    np.testing.assert_allclose(velocity, (points + 1e-9) % (2, 9, 1) * (1, 0, 1), atol=1e-8)


def test_a_big_endian_gmsh_file_whose_link_has_no_matrix(run_on):
    nodes = b"".join(struct.pack(">i3d", 7 * i + 7, x, 3 * y, 0) for i, (x, y) in enumerate(SQUARE))
    cells = struct.pack(">19i", 1, 2, 1, 1, 5, 7, 14, 2, 5, 21, 28, 3, 1, 0, 3, 7, 14, 21, 28)
    mesh = (b"$MeshFormat\n2.2 1 8\n\0\0\0\1\n$EndMeshFormat\n$Comments\n$Nodes\n$EndComments\n"
            b"$Nodes\n4\n" + nodes + b"\n$EndNodes\n$Elements\n3\n" + cells + b"\n$EndElements\n"
            b"$Periodic\n1\n1 2 4\n2\n14 7\n21 28\n$EndPeriodic\n")
    assert volume(run_on(mesh, "VELOCITY.boundaryTypeMap=none, W, W, W, W")) == pytest.approx(3)


def test_format_2_repeats_an_element_for_each_of_its_groups(run_on):
    mesh, repeated = re.subn(rb"\n(\d+) 3 2 9 (.*)", rb"\g<0>\n10\1 3 2 10 \2", ARCH)
    mesh = re.sub(rb"(?<=\$Elements\n)\d+", lambda count: b"%d" % (int(count[0]) + repeated), mesh)
    assert run_on(mesh, *ARCH_WALLS).summary["elements"] == repeated


def by_position(result, name):
    points = result.field("/mesh/points")
    return result.field(name)[np.argsort(points @ (1, math.pi, math.e**2))]


@pytest.mark.parametrize("counts", [(4, 3), (3, 4, 1), (2, 2, 2)], ids=str)
def test_numbers_and_axes_of_the_elements_do_not_matter(run_on, counts):
    """The same curved channel as a box with a map, and as a shuffled file on three ranks."""
    solid = len(counts) == 3
    inflow = "velocity(y*(2 - y), 0" + ", 0.2*y*sin(2*pi*z)" * solid + ")"
    flow = [*TIGHT, "GENERAL.numSteps=4", "GENERAL.polynomialOrder=4", "OBJECTIVE.type=energy",
            "VELOCITY.initial=y*(2 - y), 0.1*x*y*(1 - y)" + ", y*cos(2*pi*z)" * solid]
    mapped = run_on(b"", *flow, f"MESH.elements={str(counts)[1:-1]}", "BOUNDARY.xmax=outflow",
                    "MESH.map=x + 0.2*y^2, y + 0.3*x^2*(1 - y)" + ", z + 0.1*x*y" * solid,
                    f"BOUNDARY.xmin={inflow}", "BOUNDARY.ymax=symmetry",
                    *["BOUNDARY.zmin=periodic", "BOUNDARY.zmax=periodic"] * solid)
    mesh = box(counts, ["v", "O", "W", "SYM", "P", "P"], seed=1, place=lambda x, y, z=0: (
        x + 0.2 * y**2, y + 0.3 * x**2 * (1 - y), z + 0.1 * x * y)[:len(counts)])
    shuffled = run_on(mesh, *flow, f"BOUNDARY.v={inflow}", ranks=3)
    for name in "/mesh/points", "/final/velocity", "/gradient/initial":
        np.testing.assert_allclose(by_position(shuffled, name), by_position(mapped, name),
                                   rtol=0, atol=1e-9)


@pytest.mark.parametrize("code", [b"EXO", b"MSH", b"CGN"])
def test_boundary_ids_take_types_from_nek5000s_maps(run_on, code):
    flow = ["GENERAL.numSteps=2", "GENERAL.polynomialOrder=3", "BOUNDARY.v=velocity(y, 0)"]
    by_code = run_on(box((2, 2), ["v", "O", "W", "SYM"]), *flow)
    by_id = run_on(box((2, 2), [5, 2, 8, 3]).to_bytes().replace(b"EXO", code), *flow,
                   "MESH.boundaryIDMap=2, 3, 5, 8",
                   "VELOCITY.boundaryTypeMap=outlet, wall, inlet, W", "BOUNDARY.id3=symmetry")
    np.testing.assert_array_equal(by_id.field("/final/velocity"), by_code.field("/final/velocity"))


def test_corners_that_were_rounded_differently_leave_no_gap(run_on):
    mesh = box((3, 3), "WWWW")
    mesh.elements[4] += np.random.default_rng(1).normal(0, 1e-5, (4, 2))
    assert volume(run_on(mesh)) == pytest.approx(1, rel=1e-13)


def test_more_ranks_than_elements(run_on):
    assert volume(run_on(box((2, 1), "WWWW"), ranks=3)) == pytest.approx(1)


def changed(mesh, **members):
    vars(mesh).update(members)
    return mesh


def walls(*faces):
    return [(element, face, (), "W") for element, *sides in faces for face in sides]


HALF = np.multiply(SQUARE, (1, 0.5))
PAIR = box((2, 1), "WWWW")
BOWED = box((3, 1), ["W", "W", "W", "SYM"], place=lambda x, y: (x, y + 0.1 * x**2))
ARCH = (SEEDS / "arch-2d-4-22-text.msh").read_bytes()
ARCH_WALLS = ["BOUNDARY.floor=wall", "BOUNDARY.id2=wall"]
BROKEN = {
    "truncated": (ring(2).to_bytes()[:-5], [], r"byte \d+: the file is truncated"),
    "inverted": (Re2([SQUARE, np.add(SQUARE, (1, 0))[::-1]], [], walls((1, 1, 3, 4), (2, 1, 2, 3))),
                 [], "element 2 is inverted"),
    "overlapping": (Re2([SQUARE, HALF], [], walls((1, 2, 3, 4), (2, 2, 3, 4))), [],
                    r"element 1, face at \(0.5, 0\): element 2 lies on the same side"),
    "triangle": (re.sub(rb"\n12 3 2 9 1 (\d+ \d+ \d+) \d+", rb"\n12 2 2 9 1 \1", ARCH), [],
                 r"byte \d+: the element with tag 12 is a triangle"),
    "hanging": (Re2([SQUARE, HALF + (1, 0), HALF + (1, 0.5)], [],
                    walls((1, 1, 3, 4), (2, 1, 2), (3, 2, 3))), [],
                r"element 1, face at \(1, 0.5\): .* element 2's face.* hanging node"),
    "two pieces": (Re2([SQUARE, HALF + (3, 0)], [], walls((1, 1, 2, 3, 4), (2, 1, 2, 3, 4))), [],
                   "several pieces: .* to element 2"),
    "gap": (Re2(PAIR.elements, [(1, 2, (0.6, 0.5), "m")], PAIR.boundaries), [],
            "element 1, .*element 2 gives it another curve"),
    "one-sided pair": (Re2([SQUARE], [], walls((1, 1, 2, 3)) + [(1, 4, (1, 2), "P")]), [],
                       r"element 1, face at \(0, 0.5\): this periodic face is unmatched"),
    "unequal pair": (changed(box((1, 1), "PPWW"), elements=[HALF * [[1], [1], [1.5], [1]]]), [],
                     "element 1, .*periodic face does not match its partner on element 1"),
    "periodic alone": (ARCH, ["BOUNDARY.floor=periodic", "BOUNDARY.id2=wall"],
                       r"element \d, .*periodic boundary 'floor', but no periodic face matches"),
    "no entry": (box((2, 1), "WvWW"), [], r"element 2, .*the boundary 'v' has no condition"),
    "no label": (Re2(PAIR.elements, [], PAIR.boundaries[1:]), [],
                 r"element 1, face at \(0.25, 0\): it has no neighbor, and no boundary condition"),
    "misspelled": (ARCH, ["BOUNDARY.flor=wall"],
                   "no boundary 'flor'; it has floor, the arch, ends; did you mean 'floor'"),
    "facets": (Re2(BOWED.elements, [], BOWED.boundaries), [],
               "element 2 has a symmetry face that is one flat piece of a curved surface"),
    "bowed": (BOWED, [], "element 1 has a symmetry face that is curved"),
    "folded": (ARCH, [*ARCH_WALLS, "MESH.map=x, -y"], "map: element 1 is inverted"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_mesh_is_refused_with_its_place(run_on, fault):
    mesh, overrides, message = BROKEN[fault]
    result = run_on(mesh, *overrides, expect=2, ranks=3 if fault in ("inverted", "hanging") else 1)
    assert len(re.findall(message, result.stderr)) == 1, result.stderr
    assert not result.folder.exists()


@needs_reference
@pytest.mark.parametrize("name,entry,expected,tolerance", [
    ("cavity", "v", 1, 1e-13), ("strip-v001", "v", 2, 1e-13),
    ("cylinder", "v", 1500 - math.pi / 4, 1e-9),
    # By Gauss quadrature of the serendipity elements, in NumPy. The first is nearly the unit ball.
    ("ethier", "id1", 4.125293701054512, 1e-13), ("blade", "v", 2.1492575132710683, 1e-13)])
def test_volumes_of_nek5000s_meshes(run_on, name, entry, expected, tolerance):
    result = run_on((REFERENCE / "meshes" / f"{name}.re2").read_bytes(), f"BOUNDARY.{entry}=wall")
    assert volume(result) == pytest.approx(expected, rel=tolerance)


@needs_reference
@pytest.mark.parametrize("name,energy,tolerance", [
    ("cylinder", 7.508826449775e+02, 1e-8), ("blade", 1.400803182880e+00, 1e-6)])
def test_energies_on_nek5000s_meshes(run, name, energy, tolerance):
    result = run(REFERENCE / f"{name}.par", "VELOCITY.residualTol=1e-11",
                 "PRESSURE.residualTol=1e-11")
    assert result.summary["kinetic_energy"] == pytest.approx(energy, rel=tolerance)
