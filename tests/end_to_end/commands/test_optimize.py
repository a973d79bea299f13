"""What nekadj optimize finds, and optimum.par."""
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import SHIPPED, at_step, checkpoint

WRONG_NUMBERS = ["VELOCITY.viscosity=0.03", "PARAMETERS.lidSpeed=0.4",
                 "ADJOINT.controls=viscosity, lidSpeed"]
DISK = checkpoint(strategy="twolevel", snapshots=3, stride=5)


def optimize(run, *overrides, case="twin.par", **how):
    return run(case, *overrides, command="optimize", **how)


def tracking(truth):
    return ["OBJECTIVE.type=tracking", f"OBJECTIVE.target=file({truth.folder}/history.csv)"]


@pytest.mark.parametrize("ranks", [1, 3])
def test_twin_recovers_viscosity_and_lid_speed(run, ranks):
    result = optimize(run, *tracking(run("twin.par")), *WRONG_NUMBERS, ranks=ranks)
    found, table = result.summary["optimize"], result.table("iterations.csv")
    assert found["stop"] == "tolerance"
    assert found["controls"] == pytest.approx({"viscosity": 0.01, "lidSpeed": 1}, rel=1e-6)
    assert table.dtype.names == ("iteration", "objective", "gradient_norm", "step", "evaluations",
                                 "viscosity", "lidSpeed")
    assert list(table["iteration"]) == list(range(found["iterations"] + 1))
    assert (table["viscosity"][0], table["lidSpeed"][0]) == (0.03, 0.4)
    assert np.all(np.diff(table["objective"]) < 0)
    assert table["objective"][-1] == found["objective"] == result.summary["objective"]


def test_twin_cuts_the_misfit_of_an_initial_field(run):
    found = optimize(run, *tracking(run("twin.par")), "PARAMETERS.swirl=0").summary["optimize"]
    assert found["iterations"] <= 50 and found["objective"] < 1e-4 * found["first_objective"]


def test_field_and_number_move_together(run):
    """So few probes do not determine both, but the readings can be met."""
    result = optimize(run, *tracking(run("twin.par")), "PARAMETERS.swirl=0.2",
                      "VELOCITY.viscosity=0.02", "ADJOINT.controls=initial, viscosity")
    table = result.table("iterations.csv")
    assert table["objective"][-1] < 1e-4 * table["objective"][0]
    assert 1e-3 < table["viscosity"][-1] < 0.015


def test_gradient_at_the_second_iterate_is_a_fresh_runs(run):
    aim = [*tracking(run("twin.par")), *DISK, *WRONG_NUMBERS]
    row = optimize(run, *aim, "OPTIMIZE.iterations=4").table("iterations.csv")[2]
    fresh = run("twin.par", *aim, f"VELOCITY.viscosity={float(row['viscosity'])!r}",
                f"PARAMETERS.lidSpeed={float(row['lidSpeed'])!r}").summary
    slopes = fresh["gradient"]["viscosity"], fresh["gradient"]["parameters"]["lidSpeed"]
    assert row["objective"] == pytest.approx(fresh["objective"], rel=1e-12)
    assert row["gradient_norm"] == pytest.approx(np.hypot(*slopes), rel=1e-9)

    inside = optimize(run, *aim, "ADJOINT.controls=initial", "OPTIMIZE.iterations=2")
    np.testing.assert_array_equal(inside.gradient, run(inside.folder / "optimum.par").gradient)


def test_memory_stays_flat_over_100_iterations(run):
    aim = [*tracking(run("twin.par")), *DISK, "PARAMETERS.swirl=0", "GENERAL.polynomialOrder=6",
           "GENERAL.dt=0.01", "OPTIMIZE.tolerance=1e-30", "OPTIMIZE.iterations=1000"]
    readings = []
    how = at_step("600,4200", signal.SIGSTOP)
    # The shared file pointers that we leave Open MPI 4.1 leak a kilobyte for each saved state.
    how["environment"]["OMPI_MCA_sharedfp"] = "sm"
    with run.start("twin.par", *aim, command="optimize", **how) as started:
        for _ in range(2):
            process = Path(f"/proc/{started.stopped_rank()}")
            rows = (started.folder / "iterations.csv").read_text().count("\n")
            pages = int((process / "statm").read_text().split()[1])
            readings.append((rows, pages * os.sysconf("SC_PAGE_SIZE"),
                             len(list((process / "fd").iterdir()))))
            started.send(signal.SIGCONT)
    rows, grown, files = np.subtract(readings[1], readings[0])
    field = 2 * 19 * 19 * 8
    assert rows >= 100 and grown < 20 * field and files <= 2


AT_REST = ["PARAMETERS.lidSpeed=0", "PARAMETERS.swirl=0", "OBJECTIVE.type=energyRatio",
           "OPTIMIZE.goal=maximize", "OPTIMIZE.initialEnergy=1e-4"]


@pytest.mark.parametrize("solver,ranks", [("direct", 1), ("iterative", 3)])
def test_change_stays_on_its_sphere_and_divergence_free(run, solver, ranks):
    result = optimize(run, *AT_REST, f"GENERAL.solver={solver}", "OPTIMIZE.iterations=3",
                      ranks=ranks)
    change = result.field("/initial/velocity")
    x, y, z = result.field("/mesh/points").T
    assert result.dot(change, change) / 2 == pytest.approx(1e-4, rel=1e-12)
    for potential_flow in ([y, x, z], [x, y, z], [z + 1, z, z]):
        assert abs(result.dot(change, np.transpose(potential_flow))) < 1e-7 * result.norm(change)


def test_best_disturbance_of_a_fluid_at_rest_is_the_slowest_stokes_mode(run):
    """In the unit square, that decays at 52.3447 times the viscosity."""
    result = optimize(run, *AT_REST)
    assert result.summary["objective"] == pytest.approx(np.exp(-2 * 0.523447 * 0.3) / 2, rel=5e-3)


def test_closed_boundary_keeps_its_net_flow(run):
    result = optimize(run, "ADJOINT.controls=boundary", "OPTIMIZE.iterations=3")
    assert result.summary["objective"] < result.summary["optimize"]["first_objective"]
    assert np.abs(result.field("/optimum/boundary")[:, 1]).max() > 1e-3
    assert "net flow" not in run(result.folder / "optimum.par").stderr


@pytest.mark.parametrize("controls,keys", [
    ("nu", ["OBJECTIVE.type=dissipation", "PARAMETERS.nu=0.01", "VELOCITY.viscosity=nu"]),
    ("swirl", ["OPTIMIZE.goal=maximize", *DISK])])
def test_steps_without_a_value_are_shortened(run, controls, keys):
    """The first search heads for a negative viscosity, and the second for a blow-up."""
    result = optimize(run, f"ADJOINT.controls={controls}", "OPTIMIZE.iterations=4", *keys)
    table = result.table("iterations.csv")
    assert len(table) > 1 and np.all(np.isfinite(table["objective"]))
    assert np.all(table[controls] > 0) and np.diff(table["evaluations"]).max() > 1
    assert not (result.folder / "checkpoints").exists()


@pytest.mark.parametrize("started_from_a_file", [False, True])
def test_optimum_runs_after_its_folder_has_moved(run, tmp_path, started_from_a_file):
    keys = ["OBJECTIVE.type=dissipation", "OPTIMIZE.iterations=2", "PARAMETERS.pulse=0.2",
            "VELOCITY.force=0.3*twice*y, 0.2*x*inflow",
            "BOUNDARY.xmin=velocity(inflow*y*(2-y), 0)",
            "ADJOINT.controls=initial, force, boundary, viscosity, inflow, pulse, twice, Re, heavy"]
    if started_from_a_file:
        keys.append(f"GENERAL.startFrom={run('controls.par').folder}/fields.h5")
    folder = run("twin.par").folder  # a finished result, which the new one has to replace
    summary = optimize(run, *keys, case="controls.par", out=folder, ranks=3).summary
    assert summary["objective"] < summary["optimize"]["first_objective"]
    assert not (folder / "pending").exists() and not (folder / "optimizer.state").exists()
    again = run(folder.rename(tmp_path / "moved") / "optimum.par").summary
    assert again["objective"] == pytest.approx(summary["objective"], rel=1e-12)
    assert again["time"] == summary["time"]


@pytest.mark.parametrize("keys,cause", [
    (["OBJECTIVE.type="], "nothing to optimize"),
    (["OPTIMIZE.goal=maximise"], "did you mean 'maximize'"),
    (["OPTIMIZE.initialEnergy=1", "ADJOINT.controls=force"], "needs 'initial'"),
    (["ADJOINT.controls=force", "VELOCITY.force=t, 0"], "[VELOCITY] force depends on time"),
    (["ADJOINT.controls=boundary", "BOUNDARY.ymax=velocity(t, 0)"], "ymax depends on time"),
    (["OUTPUT.format=nek"], "must include hdf5")])
def test_refusals(run, keys, cause):
    result = optimize(run, *keys, expect=2)
    assert cause in result.stderr and not result.folder.exists()


def test_start_that_blows_up_fails(run):
    result = optimize(run, "PARAMETERS.swirl=1e3", expect=1)
    assert "diverged" in result.stderr and result.summary["status"] == "failed"


def test_shipped_readings_are_those_of_their_case(run):
    assert run("recovery.par", "PARAMETERS.swirl=0.5").summary["objective"] < 1e-11


def test_scipy_example_recovers_the_twin(run, tmp_path):
    guess = run("twin.par", *tracking(run("twin.par"))).folder / "case.par"
    process = subprocess.run(
        [sys.executable, SHIPPED.parent / "examples" / "scipy_optimize.py", guess,
         "lidspeed=0.4:0:2", "viscosity=0.03:0.001:0.05",
         "--nekadj", shlex.quote(os.environ["NEKADJ"])],
        cwd=tmp_path, stdout=subprocess.PIPE, check=True)
    assert json.loads(process.stdout)["controls"] == pytest.approx(
        {"viscosity": 0.01, "lidspeed": 1}, rel=1e-5)


def test_optimum_is_not_run_over_itself(run):
    folder = run("cavity2d.par", "GENERAL.numSteps=2", "OPTIMIZE.iterations=1",
                 command="optimize").folder
    assert "its own case" in run(folder / "optimum.par", out=folder, expect=2).stderr
    assert (folder / "optimum.par").exists()
