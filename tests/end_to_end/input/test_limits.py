"""A case that cannot fit in memory is refused at once, with an estimate that is near the truth."""
import os
import re
import resource
import subprocess

import pytest

from harness import command_line

CUBE = ["MESH.elements=10, 10, 10", "GENERAL.polynomialOrder=7", "GENERAL.numSteps=4",
        "GENERAL.dt=1e-4", "CHECKPOINT.strategy=all"]


def test_a_huge_mesh_counts_the_ranks_that_share_the_machine(run):
    result = run("cavity3d.par", "MESH.elements=900, 900, 900", ranks=3, expect=2)
    assert re.search(r"does not fit in memory: 3 ranks need about [\d.]+ TiB", result.stderr)
    assert not result.folder.exists()


def test_too_many_checkpoints_are_named(run):
    result = run("cavity3d.par", "OBJECTIVE.type=energy", "CHECKPOINT.strategy=all",
                 "GENERAL.numSteps=1e10", expect=2)
    assert "of it for checkpoints" in result.stderr and "give [CHECKPOINT] less" in result.stderr


def peak_mebibytes(folder, *overrides, command=None):
    process = subprocess.Popen(command_line("cavity3d.par", *overrides, command=command),
                               cwd=folder)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    return usage.ru_maxrss / 1024


def refusal_under_ulimit(folder, *overrides, command=None):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
    refused = subprocess.run(command_line("cavity3d.par", *overrides, command=command), cwd=folder,
                             preexec_fn=limit, capture_output=True, text=True, timeout=60)
    assert refused.returncode == 2 and re.search("ulimit|machine|control group", refused.stderr)
    assert not list(folder.iterdir())
    return refused.stderr


def mebibytes_in(message, pattern):
    return 1024 * float(re.search(pattern.format(r"([\d.]+) GiB"), message)[1])


@pytest.mark.parametrize("scheme", ["standard", "oifs"])
@pytest.mark.parametrize("objective", ["OBJECTIVE.type=", "OBJECTIVE.type=energy"])
def test_the_estimate_under_ulimit_matches_a_real_run(tmp_path, objective, scheme):
    """The estimate is for a cube of 64 times as many elements as the one that is run."""
    case = [*CUBE, objective, f"GENERAL.extrapolation={scheme}"]
    message = refusal_under_ulimit(tmp_path, *case, "MESH.elements=40, 40, 40")
    estimate = mebibytes_in(message, "1 rank needs about {}") / 64
    used = (peak_mebibytes(tmp_path, *case) -
            peak_mebibytes(tmp_path, *case, "MESH.elements=1, 1, 1"))
    print(estimate, used)
    assert estimate == pytest.approx(used, rel=0.2)


def test_auto_iterates_where_the_factors_do_not_fit(tmp_path):
    def attempt(solver):
        line = command_line("cavity2d.par", f"GENERAL.solver={solver}", "MESH.map=2*x, y",
                            "MESH.elements=38, 38", "GENERAL.polynomialOrder=19", "GENERAL.dt=1e-6",
                            "GENERAL.numSteps=1", "OBJECTIVE.type=", "PRESSURE.residualTol=1e-2")
        return subprocess.run(
            line, cwd=tmp_path, capture_output=True, text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30)))
    refused, chosen = attempt("direct"), attempt("auto")
    assert refused.returncode == 2 and "ulimit" in refused.stderr
    assert chosen.returncode == 0 and "iterative solver" in chosen.stdout, chosen.stderr


def test_means_are_counted(tmp_path):
    cases = [CUBE, [*CUBE, "OUTPUT.averageFrom=0"]]
    estimates = [mebibytes_in(refusal_under_ulimit(tmp_path, *case, "MESH.elements=40, 40, 40"),
                              "1 rank needs about {}") / 64 for case in cases]
    used = [peak_mebibytes(tmp_path, *case) for case in cases]
    assert estimates[1] - estimates[0] == pytest.approx(used[1] - used[0], rel=0.2)


@pytest.mark.parametrize("command,keys,purpose", [
    ("optimize", ["OBJECTIVE.type=energy", "ADJOINT.controls=initial, force",
                  "OPTIMIZE.iterations=0"], "the optimizer's copies of the controls"),
    ("check", ["OBJECTIVE.type=energy"], "the check"),
    ("growth", ["MODES.tolerance=0.5", "MODES.count=3"], "the modes and their subspace"),
    ("eigen", ["MODES.tolerance=0.5", "MODES.subspace=8"], "the modes and their subspace"),
    ("growth", ["MODES.tolerance=0.5", "GENERAL.extrapolation=oifs"],
     "the modes and their subspace"),
    ("steady", ["STEADY.tolerance=2", "STEADY.steps=1", "STEADY.subspace=8"], "Newton's method")],
    ids=["optimize", "check", "growth", "eigen", "subcycled", "steady"])
def test_what_a_command_adds_is_counted(tmp_path, command, keys, purpose):
    """The estimate is for a cube whose plain run would fit, 125 times the one that is run."""
    case = [*CUBE, "GENERAL.numSteps=2", *keys]
    message = refusal_under_ulimit(tmp_path, *case, "MESH.elements=25, 25, 25", command=command)
    estimate = mebibytes_in(message, "{} of it for " + purpose) / 125
    case.append("MESH.elements=5, 5, 5")
    used = peak_mebibytes(tmp_path, *case, command=command) - peak_mebibytes(tmp_path, *case)
    print(estimate, used)
    assert estimate == pytest.approx(used, rel=0.2)


def test_the_factors_of_the_linearized_flow_are_counted(tmp_path):
    """They grow a little faster than the mesh, which for the estimate has 25 times the elements."""
    case = ["MESH.elements=24, 24", "GENERAL.polynomialOrder=7", "GENERAL.numSteps=1",
            "VELOCITY.initial=", "BOUNDARY.ymax=velocity(1, 0)", "STEADY.tolerance=1"]
    message = refusal_under_ulimit(tmp_path, *case, "MESH.elements=120, 120", command="steady")
    assert "set solver = iterative" in message
    estimate = mebibytes_in(message, "{} of it for the factors") / 25
    used = peak_mebibytes(tmp_path, *case, command="steady") - peak_mebibytes(tmp_path, *case)
    print(estimate, used)
    assert estimate == pytest.approx(used, rel=0.2)
