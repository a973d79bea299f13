"""Periodic faces that are turned copies, against the whole of which they are a part."""
import math

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from harness import at_step
from nek_formats import CORNERS, FACES, box

TIGHT = ["VELOCITY.residualTol=1e-12", "PRESSURE.residualTol=1e-12"]
SMALL = [*TIGHT, "GENERAL.polynomialOrder=3", "GENERAL.numSteps=4", "GENERAL.dt=0.02",
         "OBJECTIVE.type=energy", "PARAMETERS.spin=0.5",
         "ADJOINT.controls=initial, force, boundary, viscosity, spin"]
FIELDS = ["/initial/velocity", "/final/velocity", "/final/pressure", "/gradient/initial",
          "/gradient/force", "/gradient/boundary"]


def swirl(radial, around, axial, dimension):
    """A vector whose parts in the plane are the radius times the first two."""
    terms = [f"({radial})*x - ({around})*y", f"({radial})*y + ({around})*x", axial]
    return ", ".join(terms[:dimension])


def flow(parts, dimension):
    """Overrides for data that repeat so many times around z, and a moving boundary `v`."""
    wave = f"(x^2 + y^2)*sin({parts}*atan2(y, x) + 1" + " + 2*pi*z" * (dimension == 3) + ")/4"
    return [*SMALL, "VELOCITY.initial=" + swirl(wave, f"0.3 - {wave}", f"1 + {wave}", dimension),
            "VELOCITY.force=" + swirl(f"t + {wave}", f"2*{wave}", wave, dimension),
            "BOUNDARY.v=velocity(" + swirl("0", "spin", "0", dimension) + ")"]


def polar(angle):
    return lambda r, around, *z: ((1 + r) * math.cos(angle * around),
                                  (1 + r) * math.sin(angle * around), *z)


def mapped_sector(parts, counts):
    solid = len(counts) == 3
    *data, moving = flow(3, len(counts))
    return [*data, moving.replace("BOUNDARY.v=", "BOUNDARY.xmin="), "MESH.x=1, 2",
            f"MESH.elements={str(counts)[1:-1]}", f"MESH.y=0, 2*pi/{parts}",
            "MESH.map=x*cos(y), x*sin(y)" + ", z" * solid,
            *[f"BOUNDARY.{axis}{end}=periodic" for axis in "yz"[:1 + solid]
              for end in ("min", "max")]]


def assert_part_of(part, whole, parts, names=FIELDS, tolerance=1e-8):
    """Pressures jump between elements, so points are moved a little towards their middles."""
    def places(result):
        points = result.field("/mesh/points").reshape(result.summary["elements"], -1, 3)
        return (0.9 * points + 0.1 * points.mean(axis=1, keepdims=True)).reshape(-1, 3)
    distances, rows = KDTree(places(whole)).query(places(part))
    assert distances.max() < tolerance
    assert parts * part.summary["objective"] == pytest.approx(whole.summary["objective"],
                                                              rel=tolerance)
    for name in names:
        expected = whole.field(name)[rows]
        np.testing.assert_allclose(part.field(name), expected, rtol=0, err_msg=name,
                                   atol=tolerance * abs(expected).max())


def closed(mesh, cuts):
    """Without the boundaries of these IDs, whose faces meet."""
    mesh.boundaries = [entry for entry in mesh.boundaries if entry[2][4] not in cuts]
    return mesh


def gmsh_text(mesh, link=None):
    """The straight elements of a mesh whose boundaries have IDs, and a link's 4 x 4 matrix."""
    dimension = mesh.elements[0].shape[1]
    size = 2**dimension
    nodes = [f"{i} " + " ".join(f"{x:.17g}" for x in (*corner, 0)[:3])
             for i, corner in enumerate(np.concatenate(mesh.elements), 1)]
    cells = [(2 * dimension - 1, 9, size * e + np.arange(size)) for e in range(len(mesh.elements))]
    for element, face, reals, _ in mesh.boundaries:
        corners = np.flatnonzero(CORNERS[:size] @ FACES[face - 1] > 0)
        cells.append((2 * dimension - 3, reals[4], size * (element - 1) + corners))
    elements = [f"{i} {kind} 2 {tag} {tag} " + " ".join(map(str, cell + 1))
                for i, (kind, tag, cell) in enumerate(cells, 1)]
    sections = {"Nodes": nodes, "Elements": elements}
    if link is not None:
        sections["Periodic"] = ["1 4 3\nAffine " + " ".join(f"{x:.17g}" for x in link.flat) + "\n0"]
    return ("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + "".join(
        "\n".join([f"${name}", str(len(lines)), *lines, f"$End{name}\n"])
        for name, lines in sections.items())).encode()


@pytest.mark.parametrize("ranks", [1, 3])
def test_couette_flow_from_rest(run_on, ranks):
    result = run_on(b"", *TIGHT, "GENERAL.polynomialOrder=9", "GENERAL.numSteps=300",
                    "GENERAL.dt=0.003", "VELOCITY.viscosity=2", "MESH.elements=2, 2", "MESH.x=1, 2",
                    "MESH.y=0.3, 1", "MESH.map=x*cos(y), x*sin(y)", "BOUNDARY.xmin=velocity(-y, x)",
                    "BOUNDARY.ymin=periodic", "BOUNDARY.ymax=periodic", ranks=ranks)
    x, y, z = result.field("/mesh/points").T
    exact = np.stack([-y, x, z], axis=1) * ((4 / (x**2 + y**2) - 1) / 3)[:, None]
    error = abs(result.field("/final/velocity") - exact).max()
    print(f"error {error:.1e}")
    assert error < 1e-7


@pytest.mark.parametrize("layers,ranks,method", [
    ((), 1, "discrete"), ((), 3, "continuous"), ((2,), 3, "discrete")])
def test_a_mapped_sector_is_a_third_of_the_annulus(run_on, layers, ranks, method):
    """One probe is in an element on each periodic face."""
    height = ", 0.9" * len(layers)
    more = [f"ADJOINT.method={method}", f"OUTPUT.probes=(1.4, 0.1{height}), (-0.6, 1.3{height})"]
    part = run_on(b"", *mapped_sector(3, (2, 3, *layers)), *more, ranks=ranks)
    whole = run_on(b"", *mapped_sector(1, (2, 9, *layers)), *more)
    assert_part_of(part, whole, 3)
    for column in whole.table("history.csv").dtype.names:
        if column.startswith("probe"):
            np.testing.assert_allclose(part.table("history.csv")[column],
                                       whole.table("history.csv")[column], atol=1e-8)


@pytest.mark.parametrize("layers,stepping", [
    ((), ["GENERAL.subCyclingSteps=1"]),
    ((2,), ["GENERAL.filtering=explicit", "GENERAL.filterWeight=0.5", "GENERAL.filterModes=1"])])
def test_scalars_do_not_turn_and_stresses_do(run_on, layers, stepping):
    height, wave = ", 0.9" * len(layers), "sin(3*atan2(y, x) + 1)"
    more = [*stepping, "TEMPERATURE.conductivity=0.1", f"TEMPERATURE.initial={wave}",
            "TEMPERATURE_BOUNDARY.xmax=value(1)", "SCALAR01.diffusivity=0.1",
            f"SCALAR01.initial={wave}^2", "OUTPUT.averageFrom=0", "OUTPUT.fields=vorticity, q",
            "OUTPUT.fluxes=xmax", f"OUTPUT.probes=(1.4, 0.1{height}), (-0.6, 1.3{height})"]
    part = run_on(b"", *mapped_sector(3, (2, 3, *layers)), *more, ranks=3)
    whole = run_on(b"", *mapped_sector(1, (2, 9, *layers)), *more)
    assert_part_of(part, whole, 3, [*FIELDS, "/final/temperature", "/final/scalar01", "/final/q",
                                    "/final/vorticity", "/mean/velocity", "/mean/stresses"])
    ours, theirs = part.table("history.csv"), whole.table("history.csv")
    for column in "probe1_temp", "probe2_temp", "probe1_scalar01", "probe2_scalar01":
        np.testing.assert_allclose(ours[column], theirs[column], atol=1e-8)
    np.testing.assert_allclose(3 * ours["flux_xmax"], theirs["flux_xmax"], atol=1e-7)


@pytest.mark.parametrize("parts,counts,ranks", [
    (3, (2, 3), 3), (2, (1, 3), 1), (4, (2, 2, 2), 3), (2, (1, 3, 1), 1), (5, (1, 1, 1), 1)])
def test_a_sector_of_a_re2_file(run_on, parts, counts, ranks):
    """With two layers its faces are squares, each of which fits its partner four ways."""
    data = [*flow(parts, len(counts)), "PROBLEMTYPE.cyclicBoundaries=yes"]
    part = run_on(box(counts, "vWPPPP", polar(2 * math.pi / parts), seed=3), *data, ranks=ranks)
    whole = run_on(box((counts[0], parts * counts[1], *counts[2:]), "vWPPPP", polar(2 * math.pi)),
                   *data)
    assert_part_of(part, whole, parts)


def test_single_precision_an_extrusion_and_a_map(run_on):
    """The maps turn a sector further, and bend a file's straight channel into one."""
    data = [*flow(3, 3), "MESH.extrude=2, 0, 1", "BOUNDARY.zmin=periodic", "BOUNDARY.zmax=periodic"]
    sector = box((1, 3), "vWPP", polar(2 * math.pi / 3), seed=1).to_bytes(version=1)
    whole = run_on(box((1, 9), "vWPP", polar(2 * math.pi)), *data)
    assert_part_of(run_on(sector, *data, ranks=3), whole, 3, tolerance=1e-5)
    further = "MESH.map=x*cos(4*pi/9) - y*sin(4*pi/9), x*sin(4*pi/9) + y*cos(4*pi/9), z"
    assert_part_of(run_on(sector, *data, further), whole, 3, tolerance=1e-5)
    bent = run_on(box((1, 3), "vWPP", seed=1), *data,
                  "MESH.map=(1 + x)*cos(2*pi*y/3), (1 + x)*sin(2*pi*y/3), z", ranks=3)
    assert_part_of(bent, run_on(b"", *mapped_sector(1, (1, 9, 2))), 3)


@pytest.mark.parametrize("parts,dimension,linked", [
    (3, 2, True), (3, 3, True), (2, 2, False), (3, 3, False)])
def test_a_sector_of_a_gmsh_file(run_on, parts, dimension, linked):
    link = np.eye(4)
    link[:3, :3] = Rotation.from_rotvec([0, 0, 2 * math.pi / parts]).as_matrix()
    *data, moving = flow(parts, dimension)
    data += [moving.replace(".v=", ".id1="), "BOUNDARY.id2=wall",
             *["BOUNDARY.id5=periodic", "BOUNDARY.id6=periodic"] * (dimension == 3)]
    sector = box((2, 3, 2)[:dimension], range(1, 7), polar(2 * math.pi / parts), seed=4)
    part = run_on(gmsh_text(sector, link if linked else None), *data,
                  *["BOUNDARY.id3=periodic", "BOUNDARY.id4=periodic"] * (not linked), ranks=3)
    annulus = box((2, 3 * parts, 2)[:dimension], range(1, 7), polar(2 * math.pi))
    assert_part_of(part, run_on(gmsh_text(closed(annulus, (3, 4))), *data), parts)


def hexagon(thirds, dimension):
    """Rhombi about the z axis. Their sides have the IDs 1 to 4, and their ends 5 and 6."""
    rays = [np.array([math.cos(a), math.sin(a)]) for a in 0.2 + np.arange(4) * 2 * math.pi / 3]
    mesh, *others = [
        box((2, 2, 2)[:dimension], range(1, 7), lambda s, t, *z: (*(s * a + t * b), *z), seed=5)
        for a, b in zip(rays, rays[1:thirds + 1])]
    for other in others:
        mesh.boundaries += [(e + len(mesh.elements), *rest) for e, *rest in other.boundaries]
        mesh.elements += other.elements
    return gmsh_text(closed(mesh, (1, 3)) if thirds == 3 else mesh)


def around_the_axis(dimension, ends):
    *data, moving = flow(3, dimension)
    lid = moving.split("=")[1]
    return [*data, "BOUNDARY.id2=symmetry", *{
        None: [f"BOUNDARY.id4={lid}"],
        "lid": ["BOUNDARY.id4=symmetry", "BOUNDARY.id5=symmetry", f"BOUNDARY.id6={lid}"],
        "periodic": [f"BOUNDARY.id4={lid}", "BOUNDARY.id5=periodic",
                     "BOUNDARY.id6=periodic"]}[ends]]


CUT = ["BOUNDARY.id1=periodic", "BOUNDARY.id3=periodic"]


@pytest.mark.parametrize("dimension,ends,ranks", [(2, None, 1), (3, "lid", 3), (3, "periodic", 3)])
def test_a_sector_that_holds_its_axis(run_on, dimension, ends, ranks):
    """Slanted symmetry planes meet its periodic faces, too."""
    data = around_the_axis(dimension, ends)
    part = run_on(hexagon(1, dimension), *data, *CUT, command="check", ranks=ranks)
    assert part.summary["check"]["dot_product"] < 1e-11 and "net flow" not in part.stderr
    assert_part_of(part, run_on(hexagon(3, dimension), *data), 3)


def test_a_screw_about_a_slanted_axis(run_on):
    """A duct that twists along its length, and two such lengths."""
    def duct(lengths):
        a, b = "(x*cos(z) - y*sin(z))", "(x*sin(z) + y*cos(z))"
        return [*SMALL, "ADJOINT.controls=initial, force", f"MESH.elements=2, 1, {2 * lengths}",
                "MESH.x=-0.5, 0.5", f"MESH.z=0, {0.7 * lengths}", "BOUNDARY.zmin=periodic",
                "BOUNDARY.zmax=periodic", f"MESH.map={a}, 0.8*{b} + 0.6*z, 0.8*z - 0.6*{b}",
                "VELOCITY.force=x, 0.6*5 + 0.8*(0.8*y - 0.6*z), 0.8*5 - 0.6*(0.8*y - 0.6*z)"]
    assert_part_of(run_on(b"", *duct(1), ranks=3), run_on(b"", *duct(2)), 2, FIELDS[1:5])


@pytest.mark.parametrize("objective", [
    ["type=force", "boundary=xmin", "direction=1, 2"], ["type=dissipation"]], ids=lambda o: o[0])
def test_other_objectives_have_exact_gradients(run_on, objective):
    result = run_on(b"", *mapped_sector(3, (1, 3)), *[f"OBJECTIVE.{key}" for key in objective],
                    command="check", ranks=3)
    assert result.summary["check"]["relative_error"] < 1e-6


def test_probes_as_an_objective(run_on):
    case = [*mapped_sector(3, (1, 3)), "OUTPUT.probes=(1.4, 0.1), (-0.6, 1.3)"]
    record = run_on(b"", *case, "PARAMETERS.spin=1").folder / "history.csv"
    result = run_on(b"", *case, "OBJECTIVE.type=tracking", f"OBJECTIVE.target=file({record})",
                    command="check")
    assert result.summary["check"]["relative_error"] < 1e-6


def test_the_force_on_a_sector_turns_with_it(run_on):
    def force(start):
        table = run_on(b"", *mapped_sector(3, (1, 3)), f"MESH.y={start}, {start} + 2*pi/3",
                       "OUTPUT.forces=xmin").table("history.csv")[-1]
        return complex(*[table[name] for name in table.dtype.names if "xmin" in name][:2])
    assert abs(force(0)) > 0.01
    assert force("2*pi/3") == pytest.approx(force(0) * np.exp(2j * math.pi / 3), rel=1e-8)


def test_differences_at_every_node(run_on):
    result = run_on(hexagon(1, 2), *around_the_axis(2, None), *CUT, "GENERAL.numSteps=2",
                    "ADJOINT.controls=initial", command="check", flags=["--pointwise"])
    assert result.summary["check"]["from_pointwise"]["l2"] < 1e-6


def test_fields_are_read_back(run_on):
    case = mapped_sector(3, (1, 3, 1))
    first = run_on(b"", *case, "OUTPUT.format=both")
    nek_file = sorted(first.folder.glob("my?case0.f*"))[-1]
    for source in first.folder / "fields.h5", nek_file, f"{first.folder}/fields.h5 int":
        again = run_on(b"", *case, "GENERAL.numSteps=1", f"VELOCITY.initial=file({source})",
                       ranks=3)
        np.testing.assert_allclose(again.field("/initial/velocity"), first.field("/final/velocity"),
                                   rtol=0, atol=1e-12)


def test_a_resumed_gradient_has_the_same_bits(run, run_on):
    case = [*around_the_axis(2, None), *CUT, "GENERAL.numSteps=8"]
    expected = run_on(hexagon(1, 2), *case, ranks=3).outcome
    suspended = run_on(hexagon(1, 2), *case, ranks=3, expect=75, **at_step(5))
    assert run.resume(suspended, run.folder / "my case.par", *case, ranks=3).outcome == expected


def test_the_modes_of_a_sector_are_among_those_of_the_annulus(run_on):
    """In a fluid at rest the slowest mode is a swirl, which has every symmetry."""
    def modes(parts, command, ranks=1):
        return run_on(b"", *mapped_sector(parts, (1, 9 // parts)), "VELOCITY.initial=0, 0",
                      "VELOCITY.force=0, 0", "PARAMETERS.spin=0", "VELOCITY.viscosity=0.5",
                      "GENERAL.numSteps=10", "MODES.tolerance=1e-8", command=command,
                      ranks=ranks).summary
    assert modes(3, "growth")["growth"] == pytest.approx(modes(1, "growth")["growth"], rel=1e-7)
    part, whole = modes(3, "eigen", ranks=3), modes(1, "eigen")
    for key in "eigenvalues", "adjoint_eigenvalues":
        assert part[key][0] == pytest.approx(whole[key][0], abs=1e-6)


def test_faces_that_no_rigid_motion_joins_are_refused(run_on):
    spiral = "MESH.map=x*(1 + y/100)*cos(y), x*(1 + y/100)*sin(y)"
    refused = run_on(b"", *mapped_sector(3, (2, 3)), spiral, ranks=3, expect=2)
    assert "is no longer a shifted or turned copy of its partner" in refused.stderr
    wider = box((2, 3), "WWPP", lambda r, around: polar(1)(r * (1 + around / 10), around))
    assert "must differ by a translation or a rotation" in run_on(wider, expect=2).stderr
