"""[OUTPUT] format = nek: the files, and what the folder's guards make of them."""
import shutil
import signal

import h5py
import numpy as np
import pytest

from harness import at_step
from nek_formats import field_header

SHORT = ["GENERAL.numSteps=10", "GENERAL.writeInterval=4", "GENERAL.writeDoublePrecision=yes"]
NEK, BOTH = "OUTPUT.format=nek", "OUTPUT.format=both"
DERIVED = "OUTPUT.fields=vorticity, q"


def read_nek(path):
    """The step, and the fields by their letters, each as [point][component]."""
    data = path.read_bytes()
    words = data[:132].decode().split()
    nx, ny, nz, elements = map(int, words[2:6])
    values = np.frombuffer(data[136 + 4 * elements:], np.uint8)
    fields = {}
    letters, _, scalars = words[11].partition("S")
    for letter in [*letters, *(f"S{i + 1}" for i in range(int(scalars or 0)))]:
        count = 1 if letter not in "XU" else 3 if nz > 1 else 2
        block, values = np.split(values, [8 * elements * count * nx * ny * nz])
        fields[letter] = block.view(float).reshape(elements, count, -1).swapaxes(1, 2).reshape(
            -1, count)
    return int(words[8]), fields


def nek_files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()
            if "0.f0" in path.name or ".nek5000" in path.name}


def frame_steps(folder):
    return [read_nek(path)[0] for path in sorted(folder.glob("tiny0.f*"))]


def test_both_formats_hold_the_same_values(run):
    result = run("tiny.par", *SHORT, BOTH, "VELOCITY.density=2", ranks=3)
    assert frame_steps(result.folder) == [4, 8, 10]
    assert "firsttimestep: 1\nnumtimesteps: 3\n" in (result.folder / "tiny.nek5000").read_text()
    for name, letter, dataset, file in [
            ("tiny0.f00002", "U", "/final/velocity", "fields00002.h5"),
            ("tiny0.f00003", "X", "/mesh/points", "fields.h5"),
            ("tiny0.f00003", "U", "/final/velocity", "fields.h5"),
            ("tiny0.f00003", "P", "/final/pressure", "fields.h5"),
            ("tiny_initial_velocity0.f00001", "U", "/initial/velocity", "fields.h5"),
            ("tiny_gradient_initial0.f00001", "U", "/gradient/initial", "fields.h5")]:
        found = read_nek(result.folder / name)[1][letter]
        assert np.array_equal(found, result.field(dataset, file).reshape(len(found), -1)[:, :2])


@pytest.mark.parametrize("case,vorticity", [("tiny", "T"), ("mixed3d", "U")])
def test_means_and_derived_fields_have_files_of_their_own(run, case, vorticity):
    result = run(f"{case}.par", *SHORT, BOTH, DERIVED, "OUTPUT.averageFrom=0", "VELOCITY.density=2",
                 ranks=3)
    columns = {"U": slice(2 if case == "tiny" else 3), "T": slice(-1, None), "P": slice(1),
               **{f"S{i + 1}": slice(i, i + 1) for i in range(6)}}
    for dataset, letters, frame, file in [
            ("/final/vorticity", [vorticity], 2, "fields00002.h5"),
            ("/final/vorticity", [vorticity], 3, "fields.h5"),
            ("/final/q", ["T"], 3, "fields.h5"),
            ("/mean/velocity", ["U"], 1, "fields.h5"),
            ("/mean/pressure", ["P"], 1, "fields.h5"),
            ("/mean/stresses", [f"S{i + 1}" for i in range(6)], 1, "fields.h5")]:
        found = read_nek(result.folder / f"{case}{dataset.replace('/', '_')}0.f0000{frame}")[1]
        assert list(found) == ["X", *letters]
        expected = result.field(dataset, file).reshape(len(found["X"]), -1)
        for letter in letters:
            assert np.array_equal(found[letter], expected[:, columns[letter]])


@pytest.mark.parametrize("step", [19, 50])
def test_a_resume_keeps_the_derived_frames(run, step):
    keys = [NEK, DERIVED, "GENERAL.writeInterval=4", "OUTPUT.averageFrom=0"]
    killed = run("tiny.par", *keys, expect=None, **at_step(step, signal.SIGKILL))
    resumed = run.resume(killed, "tiny.par", *keys)
    assert "resumed" in resumed.summary
    assert nek_files(resumed.folder) == nek_files(run("tiny.par", *keys).folder)


@pytest.mark.parametrize("name", ["final_q", "final_vorticity", "mean_velocity", "mean_pressure",
                                  "mean_stresses"])
def test_means_and_derived_fields_spare_the_files_of_others(run, tmp_path, name):
    theirs = tmp_path / "out" / f"tiny_{name}0.f00001"
    theirs.parent.mkdir()
    theirs.write_text("theirs")
    result = run("tiny.par", NEK, DERIVED, "OUTPUT.averageFrom=0", out=theirs.parent, expect=2)
    assert theirs.name in result.stderr and theirs.read_text() == "theirs"


@pytest.mark.parametrize("double,width", [("yes", 8), ("no", 4)])
def test_every_word_that_nek5000_reads_in_a_header_is_one_that_it_knows(run, double, width):
    result = run("tiny.par", *SHORT, BOTH, f"GENERAL.writeDoublePrecision={double}")
    with h5py.File(result.folder / "fields.h5") as fields:
        line, elements = fields.attrs["order"] + 1, fields.attrs["elements"]
    assert field_header(result.folder / "tiny0.f00003") == {
        "tag": "#std", "width": width, "nx": line, "ny": line, "nz": 1, "held": elements,
        "elements": elements, "time": pytest.approx(result.summary["time"], rel=1e-13), "step": 10,
        "index": 0, "files": 1, "letters": "XUP", "mean_pressure": 0, "coarse_pressure": "F",
        "refinement": "0000"}


def test_frames_of_the_first_release_are_ours_and_can_be_read(run):
    """Their headers have blanks in the place of the refinement."""
    suspended = run("tiny.par", *SHORT, NEK, **at_step(6), expect=75)
    frame = suspended.folder / "tiny0.f00001"
    frame.write_bytes(frame.read_bytes().replace(b" F 0000  nekadj:", b" F       nekadj:"))
    assert field_header(frame)["refinement"].startswith("nekadj:")
    started = run("tiny.par", "GENERAL.numSteps=1", f"GENERAL.startFrom={frame}")
    np.testing.assert_allclose(started.field("/initial/velocity")[:, :2], read_nek(frame)[1]["U"],
                               rtol=0, atol=1e-14)
    assert frame_steps(run.resume(suspended, "tiny.par", *SHORT, NEK).folder) == [4, 8, 10]
    assert not nek_files(run("tiny.par", *SHORT, out=suspended.folder).folder)


def test_romio_writes_the_same_files(run, tmp_path):
    """It is MPICH's MPI-IO, and takes what comes before a colon for a file system."""
    romio = run("tiny.par", *SHORT, NEK, ranks=3, out=tmp_path / "at 12:30",
                environment={"OMPI_MCA_io": "^ompio"})
    assert nek_files(romio.folder) == nek_files(run("tiny.par", *SHORT, NEK, ranks=3).folder)


def test_each_field_has_its_own_time_and_step(run):
    start = run("tiny.par", "GENERAL.numSteps=5").folder / "fields.h5"
    result = run("tiny.par", *SHORT, BOTH, f"GENERAL.startFrom={start}", "VELOCITY.force=y, 0",
                 "ADJOINT.controls=initial, force", "OPTIMIZE.iterations=1", command="optimize",
                 ranks=3)
    for name, dataset, time, step in [
            ("tiny0.f00003", "/final/velocity", 0.15, 10),
            ("tiny_initial_velocity0.f00001", "/initial/velocity", 0.05, 0),
            ("tiny_gradient_initial0.f00001", "/gradient/initial", 0.05, 0),
            ("tiny_gradient_force0.f00001", "/gradient/force", 0.05, 0),
            ("tiny_optimum_force0.f00001", "/optimum/force", 0.05, 0)]:
        with h5py.File(result.folder / "fields.h5") as fields:
            for found in field_header(result.folder / name), fields[dataset].attrs:
                assert (found["time"], found["step"]) == (pytest.approx(time, rel=1e-13), step)
    for name in "tiny_initial_velocity0.f00001", "fields.h5:/initial/velocity":
        again = run("tiny.par", "GENERAL.numSteps=1", f"GENERAL.startFrom={result.folder}/{name}")
        assert again.summary["time"] == pytest.approx(0.06, rel=1e-13)


def test_a_vector_of_step_0_is_no_frame_to_number_on_from(run):
    """As a run leaves it that is killed while it writes its results."""
    case = ["tiny.par", NEK, "GENERAL.numSteps=10"]
    whole, suspended = run(*case), run(*case, **at_step(6), expect=75)
    shutil.copy(whole.folder / "tiny_initial_velocity0.f00001", suspended.folder)
    assert nek_files(run.resume(suspended, *case).folder) == nek_files(whole.folder)


def test_a_shorter_run_replaces_every_file_and_has_its_last_step_once(run):
    first = run("tiny.par", *SHORT, BOTH)
    run("tiny.par", *SHORT, NEK, "GENERAL.numSteps=8", out=first.folder)
    assert frame_steps(first.folder) == [4, 8]
    assert not [*first.folder.glob("*.h5"), *first.folder.glob("*.xdmf")]
    assert not (first.folder / "pending").exists()


def test_start_from_our_own_file(run):
    first = run("tiny.par", *SHORT, BOTH)
    second = run("tiny.par", "GENERAL.numSteps=1", "VELOCITY.initial=",
                 f"GENERAL.startFrom={first.folder / 'tiny0.f00003'}", ranks=3)
    np.testing.assert_allclose(second.field("/initial/velocity"), first.field("/final/velocity"),
                               rtol=0, atol=1e-14)


@pytest.mark.parametrize("step", [9, 15])
def test_a_killed_run_resumes_to_the_same_files(run, step):
    case = ["tiny.par", NEK, "GENERAL.numSteps=12", "GENERAL.writeInterval=2",
            "CHECKPOINT.stride=5"]
    killed = run(*case, **at_step(step, signal.SIGKILL), expect=-signal.SIGKILL)
    (killed.folder / "tiny0.f00009.part").touch()
    assert nek_files(run.resume(killed, *case).folder) == nek_files(run(*case).folder)


def test_the_index_starts_where_the_format_changed(run):
    suspended = run("tiny.par", *SHORT, **at_step(6), expect=75)
    run.resume(suspended, "tiny.par", *SHORT, NEK)
    assert frame_steps(suspended.folder) == [8, 10]
    assert "firsttimestep: 2\nnumtimesteps: 2\n" in (suspended.folder / "tiny.nek5000").read_text()


def test_files_that_we_did_not_write_stay(run):
    folder = run("tiny.par", *SHORT, NEK).folder
    shutil.copy(folder / "tiny0.f00001", folder / "saved0.f00001")
    for name in ("other.nek5000", "other0.f00001.part", "profile.txt"):
        (folder / name).write_text("theirs")
    run("tiny.par", *SHORT, out=folder)
    assert sorted(nek_files(folder)) == ["other.nek5000", "other0.f00001.part", "saved0.f00001"]
    assert (folder / "profile.txt").exists()


@pytest.mark.parametrize("name", ["tiny0.f00007", "tiny.nek5000", "tiny_gradient_initial0.f00001",
                                  "tiny_optimum_force.nek5000", "optimum.par", "profile.12.0.1"])
def test_somebody_elses_file_is_refused_before_the_first_step(run, tmp_path, name):
    folder = tmp_path / "theirs"
    folder.mkdir()
    (folder / name).write_text("theirs")
    refused = run("tiny.par", *SHORT, NEK, out=folder, expect=2, **at_step(1, signal.SIGKILL))
    assert f"{name} is not from a run of nekadj" in refused.stderr
    assert (folder / name).read_text() == "theirs"


@pytest.mark.parametrize("name", ["source", "cost_target"])
def test_an_optimum_spares_the_files_of_others(run, tmp_path, name):
    theirs = tmp_path / "out" / f"tiny_optimum_{name}0.f00001"
    theirs.parent.mkdir()
    theirs.write_text("theirs")
    result = run("tiny.par", *SHORT, BOTH, "TEMPERATURE.conductivity=1", "ADJOINT.controls=source",
                 "TERM_COST.type=control", "TERM_COST.control=source", "OBJECTIVE.type=",
                 "OBJECTIVE.value=cost", "OPTIMIZE.iterations=0", command="optimize",
                 out=theirs.parent, expect=None)
    assert theirs.read_bytes() == b"theirs"
    assert result.code == 2 and theirs.name in result.stderr


def test_that_refusal_spares_the_run_that_was_to_be_replaced(run):
    suspended = run("tiny.par", *SHORT, **at_step(6), expect=75)
    (suspended.folder / "tiny.nek5000").write_text("theirs")
    run("tiny.par", *SHORT, NEK, out=suspended.folder, flags=["--fresh"], expect=2, ranks=3)
    assert run.resume(suspended, "tiny.par", *SHORT).summary["resumed"] == {"forward": 6}


def test_somebody_elses_file_that_comes_during_the_run_stays_too(run):
    with run.start("tiny.par", *SHORT, NEK, **at_step(2, signal.SIGSTOP)) as started:
        started.stopped_rank()
        theirs = started.folder / "tiny_gradient_initial0.f00001"
        theirs.write_text("theirs")
        started.send(signal.SIGCONT)
        assert "is not from a run of nekadj" in started.finish(1).stderr
    assert theirs.rename(started.folder / "theirs").read_text() == "theirs"
    assert run.resume(started, "tiny.par", *SHORT, NEK).summary["status"] == "done"
