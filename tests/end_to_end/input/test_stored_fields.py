"""Field files: startFrom, vectors from files, and where they can be written."""
import shutil

import h5py
import numpy as np
import pytest

from harness import Runner, case_path
from nek_formats import REFERENCE, field_bytes, needs_reference

# Polynomials that every order here holds exactly.
SMALL = ["OBJECTIVE.type=", "MESH.elements=3, 2", "GENERAL.polynomialOrder=5", "GENERAL.numSteps=3"]
SOLID = [*SMALL, "MESH.elements=3, 2, 2", "GENERAL.numSteps=0", "BOUNDARY.ymax=",
         "MESH.map=x + 0.1*y^2, y, z + 0.1*x*y", "VELOCITY.initial=x*y, z - y^2, x"]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("first"))("cavity2d.par", *SMALL, ranks=2)


@pytest.fixture(scope="module")
def solid(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("solid"))("cavity2d.par", *SOLID)


def assert_holds_the_polynomial(result, tolerance):
    x, y, z = result.field("/mesh/points").T
    np.testing.assert_allclose(result.field("/initial/velocity").T, [x * y, z - y**2, x],
                               rtol=0, atol=tolerance)


def test_a_run_starts_from_the_same_bits_and_time_on_other_ranks(run, first):
    result = run("cavity2d.par", *SMALL, f"GENERAL.startFrom={first.folder}/fields.h5", ranks=3)
    np.testing.assert_array_equal(result.field("/initial/velocity"), first.field("/final/velocity"))
    assert result.table("history.csv")["time"] == pytest.approx([0.015, 0.02, 0.025, 0.03])


def test_a_relative_name_with_a_dataset_and_a_time(run, first, tmp_path):
    shutil.copy(first.folder / "fields.h5", tmp_path / "old fields.h5")
    case = tmp_path / "cases" / "a.par"
    case.parent.mkdir()
    shutil.copy(case_path("cavity2d.par"), case)
    result = run(case, *SMALL, "VELOCITY.initial=1, 1",
                 "GENERAL.startFrom=../old fields.h5:/initial/velocity TIME=0")
    assert result.summary["time"] == first.summary["time"]
    assert result.summary["kinetic_energy"] == pytest.approx(
        first.summary["kinetic_energy"], rel=1e-13)


@pytest.mark.parametrize("order,ranks", [(4, 3), (8, 1)])
def test_another_order_is_interpolated(run, solid, order, ranks):
    assert_holds_the_polynomial(
        run("cavity2d.par", *SOLID, "VELOCITY.initial=", f"GENERAL.polynomialOrder={order}",
            f"GENERAL.startFrom={solid.folder}/fields.h5", ranks=ranks), 1e-14)


@pytest.mark.parametrize("width,order,positions", [(4, ">", True), (8, "<", False)])
def test_nek5000_files_with_their_elements_in_any_order(run, solid, tmp_path, width, order,
                                                        positions):
    points, velocity = (solid.field(name).reshape(12, -1, 3)
                        for name in ("/mesh/points", "/final/velocity"))
    path = tmp_path / "a0.f00001"
    path.write_bytes(field_bytes(points, velocity, 2.5, width, order,
                                 np.random.default_rng(1).permutation(12), positions))
    result = run("cavity2d.par", *SOLID, "VELOCITY.initial=", "GENERAL.polynomialOrder=6",
                 f"GENERAL.startFrom={path}", ranks=3 if positions else 1)
    assert_holds_the_polynomial(result, 3e-7 if width == 4 else 1e-14)
    assert result.summary["time"] == 2.5


def split_field(solid, folder, files, count):
    """Writes the velocity in several files, of a case whose name ends in a digit."""
    points, velocity = (solid.field(name).reshape(12, -1, 3)
                        for name in ("/mesh/points", "/final/velocity"))
    shares = np.array_split(np.random.default_rng(1).permutation(12), files)
    paths = [folder / f"re10{index:0{len(str(count))}}.f00004" for index in range(files)]
    for index, (path, numbers) in enumerate(zip(paths, shares)):
        path.write_bytes(field_bytes(points, velocity, 2.5, numbers=numbers, part=(index, count)))
    return paths


# Asked for 2 files on 3 ranks, Nek5000 writes 3.
@pytest.mark.parametrize("files,count,named,ranks", [(5, 5, 0, 3), (10, 10, 7, 1), (3, 2, 0, 1)])
def test_a_field_that_is_split_over_files(run, solid, tmp_path, files, count, named, ranks):
    path = split_field(solid, tmp_path, files, count)[named]
    result = run("cavity2d.par", *SOLID, "VELOCITY.initial=", f"GENERAL.startFrom={path}",
                 ranks=ranks)
    assert_holds_the_polynomial(result, 1e-14)
    assert result.summary["time"] == 2.5


def edited(old, new):
    return lambda path: path.write_bytes(path.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize("index,change,message", [
    (2, lambda path: path.unlink(), "re102.f00004: No such file"),
    (2, lambda path: path.write_bytes(path.read_bytes()[:-9]), "re102.f00004: byte 41615: "),
    (1, edited(b"2.50", b"3.50"), "re101.f00004: it is of another field: its time is 3.5, not 2.5"),
    (1, edited(b"1      3 XU", b"2      3 XU"), "its header is not that of this field's file 1"),
    (0, edited(b"0      3 XU", b"1      3 XU"), "ends as Nek5000 made it, in 1.fNNNNN"),
    (0, edited(b"0      3 XU", b"0      1 XU"), "it holds 4 of 12 elements, and is the only file")])
def test_a_split_field_with_a_wrong_part_is_refused(run, solid, tmp_path, index, change, message):
    paths = split_field(solid, tmp_path, 3, 3)
    change(paths[index])
    result = run("cavity2d.par", *SOLID, f"GENERAL.startFrom={paths[0]}", expect=2)
    assert result.stderr.count(message) == 1, result.stderr


@needs_reference
def test_a_mesh_and_a_field_that_nek5000_wrote(run):
    ours = run("cavity2d.par", "OBJECTIVE.type=")
    theirs = run("cavity2d.par", "OBJECTIVE.type=", "GENERAL.numSteps=0", "MESH.elements=",
                 f"MESH.file={REFERENCE}/meshes/cavity.re2", "BOUNDARY.ymax=", "BOUNDARY.v=wall",
                 f"GENERAL.startFrom={REFERENCE}/meshes/cavity0.f00001")
    assert theirs.summary["time"] == 1
    np.testing.assert_allclose(theirs.field("/initial/velocity"), ours.field("/final/velocity"),
                               rtol=0, atol=1e-7)


def test_vectors_from_a_users_file_act_as_their_expressions(run, first, tmp_path):
    x, y, zero = first.field("/mesh/points").T
    with h5py.File(tmp_path / "my (own) fields.h5", "w") as file:
        file["start"] = np.column_stack([x * y * (1 - x), zero, zero])
        file["data/push"] = np.column_stack([y**2, -x, zero])
        file["lid"] = np.column_stack([x * (1 - x), zero])
    case = tmp_path / "a.par"
    shutil.copy(case_path("cavity2d.par"), case)
    typed = run(case, *SMALL, "VELOCITY.initial=x*y*(1 - x), 0", "VELOCITY.force=y^2, -x",
                "BOUNDARY.ymax=velocity(x*(1 - x), 0)")
    stored = run(case, *SMALL, "VELOCITY.initial=file(my (own) fields.h5:/start)",
                 "VELOCITY.force=FILE ( my (own) fields.h5:/data/push )",
                 "BOUNDARY.ymax=velocity(file(my (own) fields.h5:/lid))", ranks=3)
    again = run(stored.folder / "case.par")
    for result in stored, again:
        np.testing.assert_allclose(result.field("/final/velocity"), typed.field("/final/velocity"),
                                   rtol=0, atol=1e-13)


@pytest.mark.parametrize("library,ranks", [("^ompio", 3), ("ompio", 1)])
def test_a_folder_whose_name_has_a_colon(run, first, tmp_path, library, ranks):
    """ROMIO, which is also MPICH's MPI-IO, takes what comes before one for a file system."""
    result = run("cavity2d.par", *SMALL, ranks=ranks, out=tmp_path / "at 12:30",
                 environment={"OMPI_MCA_io": library})
    np.testing.assert_allclose(result.field("/final/velocity"), first.field("/final/velocity"),
                               rtol=0, atol=1e-13)


def spoil(path):
    with h5py.File(path, "r+") as file:
        file["/final/velocity"][5 * 36 + 7, 1] = np.nan


def postdate(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format"] = 2


def cut_nek(path):
    path.write_bytes(field_bytes(np.zeros((6, 36, 2)), np.zeros((6, 36, 2)), 0)[:-9])


@pytest.mark.parametrize("change,overrides,message", [
    (None, ["MESH.elements=2, 2"], "another mesh: it has 6 elements, and the case has 4"),
    (None, ["MESH.elements=2, 3"], "another mesh: a node of its element 1 has x = "),
    (None, ["MESH.y=0, 0.501, 1", "GENERAL.polynomialOrder=7"], "0.5, and the case's has 0.501"),
    (None, ["GENERAL.numSteps=", "GENERAL.endTime=0.015"], "endTime: the run starts at t = 0.015"),
    (None, ["VELOCITY.force=file({}:/final/pressure)"], "/final/pressure is no vector field"),
    (spoil, [], "element 6 has a value that is not finite"),
    (postdate, [], "it has format 2, from a later release"),
    (lambda path: path.write_bytes(path.read_bytes()[:-9]), [], "it is truncated or damaged"),
    (cut_nek, [], "byte 7063: the file is truncated")])
def test_a_field_that_does_not_fit_is_refused(run, first, tmp_path, change, overrides, message):
    path = tmp_path / "field"
    shutil.copy(first.folder / "fields.h5", path)
    if change:
        change(path)
    result = run("cavity2d.par", *SMALL, f"GENERAL.startFrom={path}",
                 *[override.format(path) for override in overrides],
                 ranks=3 if change is spoil else 1, expect=2)
    assert result.stderr.count(message) == 1, result.stderr
