"""Files that a case reads are neither lost nor mistaken."""
import shutil


def test_restart_from_a_frame_of_an_unfinished_run_spares_it(run):
    failed = run("cavity2d.par", "BOUNDARY.ymax=velocity(sqrt(0.1 - t), 0)",
                 "GENERAL.writeInterval=10", expect=1)
    frame = failed.folder / "fields00001.h5"
    assert "its own case needs" in run("cavity2d.par", f"GENERAL.startFrom={frame}",
                                       "VELOCITY.initial=", out=failed.folder, flags=["--fresh"],
                                       expect=2).stderr
    assert frame.exists()


def test_words_of_a_path_are_no_parameters(run, tmp_path):
    stored = run("controls.par", out=tmp_path / "Re").folder / "fields.h5"
    by_start, by_file = (run("controls.par", "OBJECTIVE.type=energy", "ADJOINT.controls=Re",
                             *keys).summary["gradient"]
                         for keys in ([f"GENERAL.startFrom={stored} time=0", "VELOCITY.initial="],
                                      [f"VELOCITY.initial=file({stored})"]))
    assert by_start == by_file


def test_target_may_move_but_not_change(run, tmp_path):
    rows = "time,probe1_u,probe1_v,probe2_u,probe2_v\n0,{0},1,1,1\n1,1,1,1,1\n"
    (tmp_path / "a.csv").write_text(rows.format(1))
    (tmp_path / "b.csv").write_text(rows.format(-1))
    shutil.copy(tmp_path / "a.csv", tmp_path / "c.csv")

    def track(name, *keys, expect):
        return run("controls.par", "OBJECTIVE.type=tracking", f"OBJECTIVE.target={tmp_path / name}",
                   *keys, out=tmp_path / "out", flags=["--resume"], expect=expect)

    track("a.csv", "GENERAL.wallTime=0.001s", expect=75)
    assert "the target has changed" in track("b.csv", expect=2).stderr
    assert track("c.csv", expect=0).summary["status"] == "done"


def test_overflow_in_an_iterative_solve_is_not_lost(run):
    assert "diverged" in run("cavity2d.par", "GENERAL.solver=iterative", "VELOCITY.viscosity=10",
                             "VELOCITY.force=1e160*y, 0", "GENERAL.numSteps=2", expect=1).stderr
