"""What --profile, --trace and `nekadj bench` report. Nothing here judges a time."""
import json
import math
import os
import re
import subprocess

import pytest

from harness import SHIPPED

STRIDES = ["CHECKPOINT.stride=10", "CHECKPOINT.snapshots=3"]


def read_tau(path):
    lines = path.read_text().splitlines()
    count = int(re.fullmatch(r"(\d+) templated_functions_MULTI_TIME", lines[0])[1])
    rows = [
        re.fullmatch(r'"(.+)" (\d+) (\d+) (\d+) (\d+) 0 GROUP="\w+"', line)
        for line in lines[2:2 + count]
    ]
    # ParaProf would open on such a row, and show nothing else.
    assert not any("TAU_PHASE" in line for line in lines)
    assert lines[2 + count] == "0 aggregates" and rows[0][1] == ".TAU application"
    events = [
        re.fullmatch(r'"(.+)" (\S+) (\S+) (\S+) (\S+) (\S+)', line) for line in lines[5 + count:]
    ]
    assert not events or lines[3 + count] == f"{len(events)} userevents"
    return [{row[1]: [float(cell) for cell in row.groups()[1:]]
             for row in table} for table in (rows, events)]


def test_profile(run):
    plain = run("mixed2d.par", *STRIDES, ranks=3)
    result = run("mixed2d.par", *STRIDES, ranks=3, flags=["--profile"])
    assert result.gradient.tobytes() == plain.gradient.tobytes()
    assert not list(plain.folder.glob("profile.*"))
    assert re.search(r"minimum +mean +maximum", result.stdout) and "stride 3" in result.stdout

    paths = {row["path"]: row for row in result.summary["profile"]}
    replays = result.summary["checkpoint"]["replayed_steps"]
    assert [paths[phase]["calls"]
            for phase in ("forward", "replay", "adjoint")] == [30, replays, 30]
    assert paths["forward/velocity solve/MPI_Alltoallv"]["calls"] == 4 * 30
    assert all(row["min"] <= row["mean"] * (1 + 1e-12) <= row["max"] * (1 + 2e-12)
               for row in paths.values())

    for rank in range(3):
        rows, events = read_tau(result.folder / f"profile.{rank}.0.0")
        flat = [row for name, row in rows.items() if "=>" not in name and "[" not in name]
        assert sum(row[2] for row in flat) == pytest.approx(rows[".TAU application"][3], rel=1e-3)
        assert rows["convection"][0] == 30 + replays
        assert rows[".TAU application => replay => convection"][0] == replays
        assert sum(rows[f"replay [stride {n}]"][0] for n in (1, 2)) == replays
        assert events["message bytes"][0] > 0
        assert "checkpoint write" in read_tau(result.folder / f"profile.{rank}.0.1")[0]


def test_iterations_are_counted(run):
    result = run("mixed2d.par", "OBJECTIVE.type=", "GENERAL.solver=iterative", flags=["--profile"])
    count, _, _, mean, _ = read_tau(result.folder / "profile.0.0.0")[1]["pressure iterations"]
    assert (count, mean) == pytest.approx((30, result.summary["iterations"]["pressure"]))


def test_trace_shows_writes_beside_steps(run):
    result = run("mixed2d.par", *STRIDES, "CHECKPOINT.bandwidth=1MB/s", ranks=3, flags=["--trace"])
    events = json.loads((result.folder / "trace.json").read_text())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    assert {(span["pid"], span["tid"])
            for span in spans} == {(r, t)
                                   for r in range(3) for t in (0, 1)}
    steps = [span for span in spans if span["pid"] == 0 and span["name"] == "forward"]
    writes = [span for span in spans if span["pid"] == 0 and span["name"] == "checkpoint write"]
    assert len(steps) == 30
    # The first write is asked for before step 1, and has ended before step 11 begins.
    assert 0 < writes[0]["ts"] + writes[0]["dur"] <= steps[10]["ts"]


def test_bench_sweeps_ranks(tmp_path):
    subprocess.run([
        SHIPPED.parent / "scripts" / "sweep-ranks", tmp_path, "1", "3", "--", "scaling", "counts",
        "--set", "GENERAL.polynomialOrder=4", "--set", "GENERAL.numSteps=20"
    ], check=True)
    one, three = (json.loads((tmp_path / f"ranks-{n}" / "bench.json").read_text()) for n in (1, 3))
    assert one["scaling"]["points_per_rank"] == three["scaling"]["points_per_rank"] == 24 * 125
    assert three["scaling"].keys() >= {"normalized_runtime", "predicted_normalized_runtime"}
    assert [row["messages"] for row in one["counts"]] == [0, 0]
    # Eight transposes with two other ranks, and two halo exchanges with two neighbors.
    assert three["counts"][0]["messages"] == 8 * 2 + 2 * 2
    assert three["counts"][1]["reductions"] > three["counts"][0]["reductions"] == 4


def test_slurm_sweep_submits_a_job_for_each_count(tmp_path):
    (tmp_path / "sbatch").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "sbatch").chmod(0o755)
    lines = subprocess.run(
        [SHIPPED.parent / "scripts" / "sweep-ranks", "--slurm", tmp_path / "a b", "8", "64"], env={
            **os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"
        }, check=True, capture_output=True, text=True).stdout.splitlines()
    assert len(lines) == 2 and "--ntasks=64" in lines[1] and "a b/ranks-64'" in lines[1]


def test_bench_on_one_rank(tmp_path):
    found = json.loads(
        subprocess.run([os.environ["NEKADJ"], "bench", "kernels", "--json"], cwd=tmp_path,
                       check=True, capture_output=True).stdout)
    assert found == json.loads((tmp_path / "bench.out" / "bench.json").read_text())
    assert len(found["kernels"]) == 14 and found["machine"].keys() == {
        "dgemm_gflops", "memory_gb_per_second"
    }


def test_bench_meshes_leaves_cases_that_run_alone(run, tmp_path):
    keys = ["GENERAL.polynomialOrder=3", "GENERAL.numSteps=6"]
    found = json.loads(subprocess.run(
        [os.environ["MPIEXEC"], "-n", "3", os.environ["NEKADJ"], "bench", "meshes", "--json",
         "--set", keys[0], "--set", keys[1]], cwd=tmp_path, check=True, capture_output=True).stdout)
    rows = found["meshes"]
    assert [(row["points"], row["solver"], row["pressure_iterations"] > 0) for row in rows] == [
        (320 * 16, "direct", False), (3200 * 16, "direct", False),
        (180 * 64, "iterative", True), (1800 * 64, "iterative", True)]
    for name, volume in ("wake", math.pi * (20**2 - 0.5**2)), ("pipe", math.pi / 2):
        result = run(tmp_path / "bench.out" / f"{name}.par", *keys)
        assert result.field("/mesh/mass").sum() == pytest.approx(volume, rel=1e-3)
