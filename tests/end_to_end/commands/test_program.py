"""Stopping rules, output files, and errors."""
import os
import re
import subprocess

import meshio
import numpy as np
import pytest

from harness import SHIPPED, case_path, command_line


def test_main_job(tmp_path):
    process = subprocess.run(command_line("cavity.par", ranks=3), cwd=tmp_path,
                             capture_output=True, text=True, check=True)
    assert "\r" not in process.stdout
    assert "10 strides" in process.stdout
    assert {path.name for path in (tmp_path / "cavity.out").iterdir()} >= {
        "summary.json", "history.csv", "adjoint.csv", "schedule.csv", "fields.h5", "fields.xdmf",
        "case.par"}
    assert ",read," in (tmp_path / "cavity.out" / "schedule.csv").read_text()


@pytest.mark.parametrize("case", sorted(path.name for path in SHIPPED.glob("*.par")))
def test_shipped_case_starts(run, case):
    text = (SHIPPED / case).read_text()
    # One step would not reach a window.
    measures = ["OBJECTIVE", *re.findall(r"^\[(TERM_\w+)\]", text, re.M)]
    changes = ["GENERAL.numSteps=1", *(f"{name}.window=" for name in measures)]
    if "frequencies" in text:  # a resolvent needs no time step
        changes.append("GENERAL.dt=1e-3")
    result = run(SHIPPED / case, *changes)
    assert result.summary["status"] == "done"


def test_tables_and_fields(run):
    result = run("mixed2d.par", "VELOCITY.density=2", "VELOCITY.viscosity=0.04", ranks=3)
    history, summary = result.table("history.csv"), result.summary
    assert history.dtype.names == ("step", "time", "dt", "cfl", "kinetic_energy")
    assert list(history["step"]) == list(range(31))
    assert list(result.table("adjoint.csv")["step"]) == list(range(29, -1, -1))
    velocity = result.field("/final/velocity")
    assert history["kinetic_energy"][-1] == summary["kinetic_energy"]
    assert result.dot(velocity, velocity) / 2 == pytest.approx(summary["kinetic_energy"], rel=1e-13)
    np.testing.assert_allclose(result.field("/final/pressure"),
                               2 * run("mixed2d.par").field("/final/pressure"), atol=1e-10)
    assert len(meshio.read(result.folder / "fields.xdmf").points) == len(velocity)
    assert run(result.folder / "case.par", ranks=3).summary["objective"] == summary["objective"]


def test_pressure_balances_a_force(run):
    result = run("cavity2d.par", "PARAMETERS.swirl=0", "PARAMETERS.lidSpeed=0",
                 "VELOCITY.force=3, 0", "VELOCITY.density=2", "GENERAL.numSteps=1000")
    np.testing.assert_allclose(result.field("/final/pressure"),
                               6 * (result.field("/mesh/points")[:, 0] - 0.5), atol=1e-6)


def test_cfl_number_of_a_uniform_flow(run):
    result = run("eddy.par", "VELOCITY.initial=2, -1", "GENERAL.polynomialOrder=4",
                 "GENERAL.endTime=1e-4")
    nearest = (1 - np.sqrt(3 / 7)) * np.pi / 6
    assert result.table("history.csv")["cfl"] == pytest.approx(1e-4 * 3 / nearest)


@pytest.mark.parametrize("end,steps", [(0.3, 15), (0.301, 16), (0.14, 7)])
def test_fixed_step_stops_on_reaching_the_end_time(run, end, steps):
    assert run("mixed2d.par", "GENERAL.numSteps=", f"GENERAL.endTime={end}"
               ).summary["steps"] == steps


def test_variable_step_follows_its_rule_to_the_end_time(run):
    history = run("cavity2d.par", "GENERAL.variableDt=yes", "GENERAL.dt=0.02", "GENERAL.numSteps=",
                  "GENERAL.endTime=2", "PARAMETERS.lidSpeed=0.2", "PARAMETERS.swirl=2"
                  ).table("history.csv")
    dt, rate = history["dt"], history["cfl"] / history["dt"]
    wanted = np.minimum(np.minimum(0.02, 1.2 * dt), 0.5 / rate)
    np.testing.assert_allclose(dt[1:-1], wanted[:-2], rtol=1e-12)
    assert dt.max() > 2 * dt[1]
    assert history["time"][-1] == pytest.approx(2, abs=1e-14)


def test_steady_stop(run):
    steady = ["GENERAL.stopAt=steady", "GENERAL.steadyTol=1e-2", "OBJECTIVE.type="]
    result = run("cavity2d.par", *steady, "GENERAL.numSteps=")
    steps = result.summary["steps"]
    fields = [run("cavity2d.par", "OBJECTIVE.type=", f"GENERAL.numSteps={steps - back}"
                  ).field("/final/velocity") for back in (0, 1, 2)]
    last, before = (result.norm(a - b) / 5e-3 for a, b in zip(fields, fields[1:]))
    assert last < 1e-2 <= before
    assert result.stderr == ""
    assert "not steady after numSteps = 200" in run("cavity2d.par", *steady).stderr


@pytest.mark.parametrize("control,interval", [("timeStep", 10), ("runTime", 0.2)])
def test_fields_along_the_way(run, control, interval):
    result = run("mixed2d.par", f"GENERAL.writeControl={control}",
                 f"GENERAL.writeInterval={interval}", "CHECKPOINT.snapshots=2")
    assert len(list(result.folder.glob("fields0*.h5"))) == 3
    np.testing.assert_array_equal(
        result.field("/final/velocity", "fields00002.h5"),
        run("mixed2d.par", "GENERAL.numSteps=20").field("/final/velocity"))


def test_spare_ranks_sit_idle(run):
    result = run("mixed2d.par", ranks=6)
    assert "feeds 4 of the 6 ranks" in result.stdout
    assert result.summary["objective"] == pytest.approx(run("mixed2d.par").summary["objective"],
                                                        rel=1e-12)


@pytest.mark.parametrize("ranks", [1, 5])
@pytest.mark.parametrize("old,new,line,cause", [
    ("viscosity =", "viscocity =", 16, "did you mean 'viscosity'?"),
    ("swirl*sin(pi*x)^2*", "swirl*sin(pi*x^2*", 17, "missing comma or ')'"),
    ("Order = 7", "Order = 2", 3, "3 to 19"),
    ("initial = ", "initial = sqrt(0.9 - y) + ", 17, "y = ")])
def test_bad_input_exits_2(run, tmp_path, ranks, old, new, line, cause):
    case = tmp_path / "bad.par"
    case.write_text(case_path("cavity2d.par").read_text().replace(old, new))
    result = run(case, ranks=ranks, expect=2)
    messages = [text for text in result.stderr.splitlines() if f"bad.par:{line}: " in text]
    assert len(messages) == 1 and cause in messages[0], result.stderr
    assert not result.folder.exists()


def test_ratio_of_a_zero_field_is_refused(run):
    assert "cavity.par:20: " in run("cavity.par", "VELOCITY.initial=", expect=2).stderr


@pytest.mark.parametrize("words,cause", [
    ([], "no case file"), (["a.par", "--frob"], "'--frob'"), (["a.par", "--out"], "needs a value"),
    (["chek", "a.par"], "'chek'"), (["missing.par"], "missing.par")])
def test_bad_command_line_exits_2(words, cause):
    process = subprocess.run([os.environ["NEKADJ"], *words], capture_output=True, text=True)
    assert process.returncode == 2 and cause in process.stderr


@pytest.mark.parametrize("ranks", [1, 5])
def test_blow_up_exits_1_and_writes_no_gradient(run, ranks):
    result = run("cavity2d.par", "GENERAL.dt=0.2", "VELOCITY.viscosity=1e-4", ranks=ranks, expect=1)
    assert result.stderr.count("diverged") == 1
    assert f"at step {result.summary['steps']} " in result.stderr and "CFL number" in result.stderr
    assert result.summary["status"] == "failed" and "gradient" not in result.summary
    assert not (result.folder / "fields.h5").exists()


def test_boundary_value_that_fails_on_one_rank_ends_the_run(run):
    result = run("cavity2d.par", "BOUNDARY.ymax=velocity(sqrt(0.1 - t), 0)", ranks=3, expect=1)
    assert result.stderr.count("BOUNDARY.ymax") == 1
