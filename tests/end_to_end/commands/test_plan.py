"""`nekadj plan`, against the figures of Schanen, Marin, Zhang and Anitescu, and against runs."""
import json
import os
import subprocess

import pytest

from harness import checkpoint


def plan(*words, expect=0):
    process = subprocess.run([os.environ["NEKADJ"], "plan", *map(str, words)], text=True,
                             capture_output=True)
    assert process.returncode == expect, process.stderr
    return process


def rows(*words):
    prediction = json.loads(plan(*words, "--json").stdout)
    return {(row["strategy"], row.get("schedule")): row for row in prediction["strategies"]}


@pytest.mark.parametrize("gigabytes,bandwidth,stride,runtime", [
    (95, 1.61, 59, 3.3), (189, 2.07, 91, 3.7), (377, 2.02, 186, 4.0), (754, 1.87, 403, 4.3),
    (1507, 2.10, 717, 4.4), (7533, 2.25, 3348, 4.8)])
def test_table_of_the_paper(gigabytes, bandwidth, stride, runtime):
    row = rows("--steps", 100000, "--snapshots", 50, "--size", f"{gigabytes}GB", "--bandwidth",
               f"{bandwidth}GB/s", "--step-time", 1, "--adjoint-time", 2.2)["twolevel", "revolve"]
    assert row["stride"] == pytest.approx(stride, abs=max(1, stride / 100))
    assert row["normalized_runtime"] == pytest.approx(runtime, rel=0.07)


@pytest.mark.parametrize("stride,crossover", [(200, 5300), (250, 6550)])
def test_crossovers_of_the_paper(stride, crossover):
    """The paper's `online` takes the least number of steps, as `offline` does."""
    def saving(steps, rival):
        table = rows("--steps", steps, "--open-ended", "--set", f"CHECKPOINT.stride={stride}")
        return 1 - table["twolevel", "revolve"]["replayed_steps"] / table[rival]["replayed_steps"]

    least, online = ("offline", "revolve"), ("online", None)
    assert saving(round(0.98 * crossover), least) < 0 < saving(crossover, least)
    assert saving(crossover, online) > 0 and saving(50000, online) > 0.25


@pytest.mark.parametrize("bandwidth,keys,tape", [
    ("100MB/s", [], "memory"), ("2GB/s", [], "disk"),
    ("2GB/s", ["--set", "CHECKPOINT.diskLimit=250GB"], "memory")])
def test_the_tape_is_sent_to_a_disk_that_has_the_speed_and_the_room(bandwidth, keys, tape):
    prediction = json.loads(plan("--steps", 10000, "--size", "10GB", "--tape-size", "1GB",
                                 "--bandwidth", bandwidth, "--snapshots", 2, *keys,
                                 "--json").stdout)
    assert prediction["recommended"]["keys"]["tape"] == tape


def test_table_for_people():
    text = plan("--steps", 250, "--set", "CHECKPOINT.stride=250").stdout
    assert [line.split()[2:4] for line in text.splitlines()
            if line.startswith("twolevel, revolve")] == [["250", "199"]]
    assert all(f"\n{name}" in text for name in ("offline", "online", "resilient", "all"))


@pytest.mark.parametrize("ranks", [1, 4])
def test_case_plan_counts_what_each_strategy_then_does(run, ranks):
    planned = run("tiny.par", command="plan", flags=["--json"], ranks=ranks)
    assert not planned.folder.exists()
    prediction = json.loads(planned.stdout)
    assert prediction["bandwidth"] > 0 and prediction["seconds"]["adjoint_step"] > 0
    for row in prediction["strategies"] if ranks == 1 else [prediction]:
        keys = checkpoint(strategy=row["strategy"], schedule=row.get("schedule", ""))
        report = run("tiny.par", *keys, ranks=ranks).summary["checkpoint"]
        assert row["replayed_steps"] == report["replayed_steps"]
        assert row["stride"] == max(report["strides"])
        assert prediction["snapshot_bytes"] == report["snapshot_bytes"]
        assert row["peak_memory_bytes"] == report["peak_memory_bytes"]


def test_memory_of_the_papers_fifty_checkpoints(run):
    prediction = json.loads(run(
        "bench7.par", "OBJECTIVE.type=energy", "GENERAL.numSteps=250",
        *checkpoint(memory="900MiB", stride=250), command="plan", flags=["--json"]).stdout)
    assert prediction["replayed_steps"] <= 0.25 * 250
    assert prediction["peak_memory_bytes"] <= 900 << 20


def test_case_of_unknown_length_or_without_a_gradient(run):
    variable = ["GENERAL.variableDt=yes", "GENERAL.numSteps=", "GENERAL.endTime=5"]
    text = run("tiny.par", *variable, command="plan").stdout
    steps = run("tiny.par", *variable, "OBJECTIVE.type=").summary["steps"]
    assert f"about {steps}\n" in text and "needs the step count ahead" in text
    assert "about 77" in run("tiny.par", *variable, command="plan", flags=["--steps=77"]).stdout
    text = run("tiny.par", "OBJECTIVE.type=", command="plan").stdout
    assert "wall time" in text and "replayed" not in text


@pytest.mark.parametrize("words,cause", [
    ([], "needs a case file, or --steps"), (["--steps", "0"], "--steps: must be at least 1"),
    (["--steps", 9, "--size", "big"], "--size: "), (["a.par", "--size", 1], "without a case"),
    (["--steps", 9, "--tape-size", "2GB"], "must not exceed --size"),
    (["--steps", 9, "--set", "CHECKPOINT.memory=1MB"], "memory")])
def test_bad_numbers_exit_2(words, cause):
    assert cause in plan(*words, expect=2).stderr
