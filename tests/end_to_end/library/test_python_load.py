"""nekadj.load on the folders that the program leaves."""
import numpy as np
import pytest

import nekadj
from harness import HERE, at_step


def test_a_run_with_frames(run):
    result = run("controls.par", "GENERAL.numSteps=4", "GENERAL.writeInterval=2",
                 "OBJECTIVE.type=energy", "ADJOINT.controls=initial,viscosity,Re")
    folder = nekadj.load(str(result.folder))
    listed = result.summary["gradient"]
    assert np.array_equal(folder.gradient["initial"], result.gradient)
    assert (folder.gradient["viscosity"], folder.gradient["RE"]) == (
        listed["viscosity"], *listed["parameters"].values())
    assert list(folder.history["step"]) == [0, 1, 2, 3, 4] and folder.mean == folder.modes == {}
    assert folder.frames == ["fields00001.h5", "fields00002.h5"]
    assert np.array_equal(folder.group("final", folder.frames[-1])["velocity"],
                          folder.final["velocity"])
    with pytest.raises(nekadj.InputError, match="has no dataset /final"):
        folder.field("/final")


def test_a_suspended_run_has_its_history_and_no_fields(run):
    folder = nekadj.load(run("cavity.par", expect=75, **at_step(5)).folder)
    assert folder.summary["status"] == "suspended" and len(folder.history["time"]) > 4
    assert np.isnan(folder.objective) and folder.final == folder.gradient == {}


def test_the_first_releases_folders():
    folders = [path.parent for path in (HERE / "stored").rglob("run.json")]
    assert all(nekadj.load(path).holds_run for path in folders)
    assert any(nekadj.load(path).history for path in folders)


def test_what_it_cannot_read(run, tmp_path):
    folder = nekadj.load(run("cavity.par", "GENERAL.numSteps=1", "OUTPUT.format=nek").folder)
    assert folder.objective > 0
    with pytest.raises(nekadj.InputError, match="format = both"):
        folder.final
    for path, message in ((tmp_path, "not an output folder"), (tmp_path / "no", "does not exist")):
        with pytest.raises(nekadj.InputError, match=message):
            nekadj.load(path)


def test_a_spreadsheets_table_of_measurements(tmp_path):
    table = tmp_path / "tunnel.csv"
    table.write_text("Run 7\r\nTime (s);Probe 1 U;probe2_v\r\n0;0,12;1\r\n0,5;;2\r\n")
    time, velocities = nekadj.read_probes(table, 2)
    assert list(time) == [0, 0.5]
    assert np.array_equal(velocities, [[[0.12, np.nan], [np.nan, 1]],
                                       [[np.nan, np.nan], [np.nan, 2]]], equal_nan=True)
    with pytest.raises(nekadj.InputError, match="tunnel.csv"):
        nekadj.read_probes(table, 3)
    table.write_text("Run 7\nZeit;probe1_u\n0;1\n")
    with pytest.raises(nekadj.InputError, match="tunnel.csv:2: .* none here is called 'time'"):
        nekadj.read_probes(table, 1)


def test_a_column_that_may_be_misnamed_gets_a_warning(run, tmp_path):
    table = tmp_path / "tunnel.csv"
    table.write_text("time,probe1_ux,probe1_v,probe1_p\n0,1,2,3\n1,1,2,3\n")
    words = "has no column probe1_u, and its column 'probe1_ux' is not used"
    with pytest.warns(nekadj.RunWarning, match=words):
        nekadj.read_probes(table, 1)
    assert words in run("recovery.par", "GENERAL.numSteps=1", "OUTPUT.probes=(0.5, 0.5)",
                        f"OBJECTIVE.target=file({table})").stderr


def test_a_row_that_is_left_out_gets_a_warning(tmp_path):
    table = tmp_path / "tunnel.csv"
    table.write_text("time,probe1_u,probe1_v\n0,1,2\nn/a,3,4\n,,\n2,5,6\n\n")
    with pytest.warns(nekadj.RunWarning, match="tunnel.csv: rows without a time are left out: 1$"):
        time, velocities = nekadj.read_probes(table, 1)
    assert (time.tolist(), velocities.tolist()) == ([0, 2], [[[1, 2]], [[5, 6]]])
