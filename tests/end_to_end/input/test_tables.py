"""Measured tables as targets: their forms, and their gaps."""
import pytest
from scipy.integrate import trapezoid

from harness import at_step

CLEAN = "time,probe1_u,probe1_v,probe2_u,probe2_v\n0,1.5,2.5,1,0.25\n1,0.5,2.25,1,0.75\n"
COLUMNS = ["probe1_u", "probe1_v", "probe2_u", "probe2_v"]


@pytest.fixture
def track(run, tmp_path):
    def track(text, *overrides, **how):
        (tmp_path / "target.csv").write_bytes(text.encode())
        return run("controls.par", "OBJECTIVE.type=tracking", "ADJOINT.controls=initial, inflow",
                   f"OBJECTIVE.target=file({tmp_path / 'target.csv'})", *overrides, **how)
    return track


def test_a_spreadsheet_gives_the_clean_result(track):
    saved = ("sep=;\rWater tunnel, run 7\r\rtime;probe1_u;note;probe1_v;probe2_u;probe2_v\r"
             's;m/s;;m/s;m/s;m/s\r0;1,5;"calm; a, b";2,5;1;0,25\r1;0,5;;2,25;1;0,75\r')
    result, clean = track(saved), track(CLEAN)
    assert result.outcome == clean.outcome
    assert "gaps" not in result.stdout


def test_a_column_twice_is_refused(track):
    result = track("time,probe1_u,probe1_u,probe1_v,probe2_u,probe2_v\n0,1,2,1,1,1\n1,1,2,1,1,1\n",
                   expect=2)
    assert "target.csv:1: columns 2 and 3" in result.stderr


def test_a_missing_component_is_left_out(track):
    result = track("time,probe1_u,probe2_u\n0,1,2\n1,1,2\n")
    history = result.table("history.csv")
    misfit = ((history["probe1_u"] - 1)**2 + (history["probe2_u"] - 2)**2) / 2
    assert result.summary["objective"] == pytest.approx(trapezoid(misfit, history["time"]), 1e-12)
    assert "missing readings: 4 of 8, the first of probe1_v" in result.stdout


# Steps are 0.02 long, so every other one falls on a row, but for rounding.
GAPS = {(2, "probe1_u"): "", (0, "probe1_v"): "NaN", (6, "probe2_v"): "NA", (4, "probe2_v"): ""}
GAPPED = "time," + ",".join(COLUMNS) + "\n" + "".join(
    f"{0.04 * row:.12f}," + ",".join(GAPS.get((row, name), f"{row}") for name in COLUMNS) + "\n"
    for row in range(7))


@pytest.mark.parametrize("shift", [-1e-10, 1e-10])
def test_a_gap_reaches_to_the_rows_beside_it(track, shift):
    result = track(GAPPED, f"GENERAL.dt={0.02 + shift}")
    history = result.table("history.csv")
    misfits = {name: (history[name] - history["step"] / 2)**2 / 2 for name in COLUMNS}
    for row, name in GAPS:
        misfits[name][abs(history["step"] - 2 * row) < 2] = 0
    assert result.summary["objective"] == pytest.approx(
        trapezoid(sum(misfits.values()), history["time"]), 1e-7)
    assert "missing readings: 4 of 28" in result.stdout


def test_the_gradient_leaves_out_the_same(track):
    check = track(GAPPED, command="check", ranks=3).summary["check"]
    assert check["relative_error"] < 1e-6 and check["dot_product"] < 1e-12


def test_a_window_without_readings_is_refused(track):
    result = track("time,probe1_u,probe2_u\n0,1,1\n0.1,,\n1,1,1\n", "OBJECTIVE.window=0.05, 0.2",
                   expect=2)
    assert "has no readings from t = 0.05 to 0.2" in result.stderr


def test_a_table_that_starts_late_for_want_of_a_time_says_so(track):
    result = track("time,probe1_u,probe2_u\n,1,1\n0.1,1,1\n1,1,1\n", expect=2)
    assert "runs from t = 0.1 to 1" in result.stderr and "rows without a time: 1" in result.stderr


@pytest.mark.parametrize("unit", ["", "e-9"])
def test_a_resume_notices_a_gap_that_moves_or_fills(track, unit):
    def table(*cells):
        cells = [cell + unit if cell.isdigit() else cell for cell in cells]
        return "time,probe1_u,probe2_u\n0,{},{}\n1,{},{}\n".format(*cells)

    suspended = track(table("0", "", "1", "1"), expect=75, **at_step(5))
    again = {"out": suspended.folder, "flags": ["--resume"]}
    for changed in [("", "0", "1", "1"), ("0", "0", "1", "1"), ("0", "", "1", "2")]:
        assert "the target has changed" in track(table(*changed), expect=2, **again).stderr
    assert track(table("0", "NA", "1", "1"), **again).summary["status"] == "done"
