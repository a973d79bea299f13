"""Every long search, stopped at seeded moments, resumes to the same bits."""
import os
import random
import re
import shutil
import signal

import numpy as np
import pytest

from harness import HERE, at_step

TRIALS = int(os.environ.get("KILLS", 1))
STEPPED = ["GENERAL.solver=iterative", "STEADY.steps=5", "STEADY.subspace=12", "MESH.elements=3, 1"]
SMALL = ["vortex.par", "GENERAL.endTime=0.25", "MODES.count=2", "MESH.elements=3, 1"]
FIT = ["steady.par", "OPTIMIZE.flow=steady", "ADJOINT.controls=lift, inflow"]
SEARCHES = {
    "steady": ("steady", ["steady.par"]),
    "steady by steps": ("steady", ["vortex.par", *STEPPED, "OBJECTIVE.type=energy"]),
    "orbit": ("orbit", ["oscillator.par", "GENERAL.dt=0.02", "OUTPUT.probes=(0.5, 0.5)"]),
    "growth": ("growth", SMALL),
    "eigen": ("eigen", SMALL),
    "eigen by steps":
    ("eigen", [*SMALL, *STEPPED, "MODES.tolerance=1e-4", "VELOCITY.viscosity=0.05"]),
    "Floquet": ("eigen", [*SMALL, "MODES.baseFlow=evolving", "MODES.spanwise=1", "MODES.count=1"]),
    "resolvent": ("resolvent", ["vortex.par"]),
    "resolvent by steps": ("resolvent", ["vortex.par", *STEPPED, "MODES.tolerance=0.1"]),
    "check": ("check", ["vortex.par", "OBJECTIVE.type=energy", "ADJOINT.controls=lid, viscosity"]),
    "steady check": ("check", FIT),
}
RESULTS = ("steady", "period", "growths", "eigenvalues", "adjoint_eigenvalues", "residuals",
           "gains", "applications", "check", "optimize")


def outcome(result):
    return {**result.outcome, **{key: result.summary.get(key) for key in RESULTS}}


def count_events(run, case, **how):
    whole = run(*case, program="NEKADJ_SPOILED", environment={"COUNT": "1"}, **how)
    return whole, {event: len(re.findall(event, whole.stdout)) for event in ("AT_POLL", "AT_REST")}


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("name", SEARCHES)
def test_suspended_and_then_killed_it_gives_the_same_result(run, name, ranks):
    command, case = SEARCHES[name]
    if ranks > 1 and name not in (command, "Floquet") and TRIALS == 1:
        pytest.skip("KILLS=10 takes these on three ranks too")
    how = {"command": command, "ranks": ranks}
    whole, counts = count_events(run, case, **how)
    chance = random.Random(f"{name} {ranks}")
    for _ in range(TRIALS):
        rest = chance.randint(1, counts["AT_REST"] - 1)
        first = run(*case, **at_step(rest, rank=ranks - 1, event="AT_REST"), expect=75, **how)
        assert first.summary["status"] == "suspended"
        event, most = chance.choice([("AT_POLL", counts["AT_POLL"] // 2), ("AT_RENAME", 4)])
        killed = run.resume(first, *case,
                            **at_step(chance.randint(1, most), signal.SIGKILL, event=event),
                            expect=None, **how)
        assert "resuming from" in killed.stdout or killed.code != 0
        assert outcome(run.resume(first, *case, **how)) == outcome(whole)


@pytest.mark.parametrize("name", SEARCHES)
def test_it_goes_on_with_other_ranks(run, name):
    command, case = SEARCHES[name]
    chance = random.Random(name)
    for _ in range(TRIALS):
        before, after = chance.sample([1, 2, 3], 2)
        whole, counts = count_events(run, case, command=command, ranks=before)
        rest = chance.randint(counts["AT_REST"] // 3 + 1, counts["AT_REST"] - 1)
        first = run(*case, **at_step(rest, event="AT_REST"), command=command, ranks=before,
                    expect=75)
        result = run.resume(first, *case, command=command, ranks=after)
        assert "resuming from" in result.stdout and "damaged" not in result.stderr
        tolerance = 1e-4 if "by steps" in name else 1e-7
        for key in ("kinetic_energy", "period", "growths", "eigenvalues", "gains"):
            assert np.allclose(result.summary.get(key, 0), whole.summary.get(key, 0), rtol=0,
                               atol=tolerance * np.abs(whole.summary.get(key, 0)).max())
        for kind, count in whole.summary.get("applications", {}).items():
            assert result.summary["applications"][kind] <= 1.1 * count


def test_a_resume_does_not_take_the_work_again(run):
    case = [*SMALL, "MODES.baseFlow=evolving"]
    _, counts = count_events(run, case, command="eigen")
    first = run(*case, **at_step(counts["AT_REST"] - 2, event="AT_REST"), command="eigen",
                expect=75)
    assert len(first.summary["eigenvalues"]) == 2 and first.mode("direct2").size
    _, rest = count_events(run, case, command="eigen", out=first.folder, flags=["--resume"])
    assert rest["AT_POLL"] < counts["AT_POLL"] / 4


def test_a_mode_is_on_disk_as_soon_as_it_has_converged(run):
    case = [*SMALL, "MODES.baseFlow=evolving", "MODES.adjoint=no", "MODES.count=4"]
    whole, counts = count_events(run, case, command="eigen")
    killed = run(*case, **at_step(counts["AT_REST"] - 1, signal.SIGKILL, event="AT_REST"),
                 command="eigen", expect=None)
    assert killed.summary["status"] == "running" and len(killed.values()) < 4
    assert killed.values()[0] == pytest.approx(whole.values()[0],
                                               abs=1e-6) and killed.mode("direct1").size


@pytest.mark.parametrize("command,case",
                         [SEARCHES["steady"], ("optimize", [*FIT, "OPTIMIZE.iterations=3"])])
def test_a_chain_of_short_jobs_ends(run, command, case):
    result, jobs = run(*case, "GENERAL.wallTime=0.001", command=command, expect=75), 1
    while result.code == 75:
        result, jobs = run.resume(result, *case, "GENERAL.wallTime=0.001", command=command,
                                  expect=None), jobs + 1
        assert jobs < 20
    timed = {"optimum.par": None}  # it has the wall time
    assert {**outcome(result), **timed} == {**outcome(run(*case, command=command)), **timed}


def test_a_search_that_ran_out_keeps_its_modes_and_goes_on(run):
    case = [*SMALL, "MODES.subspace=6"]
    short = run(*case, "MODES.iterations=1", command="growth", expect=1)
    assert "raise iterations" in short.stderr and short.summary["residuals"][-1] > 1e-8
    assert short.field("/modes/growth2/initial").size
    assert outcome(run.resume(short, *case,
                              command="growth")) == outcome(run(*case, command="growth"))


def test_another_search_is_not_resumed_and_a_damaged_state_is_done_again(run):
    first = run(*SMALL, **at_step(3, event="AT_REST"), command="eigen", expect=75)
    assert "MODES.spanwise" in run.resume(first, *SMALL, "MODES.spanwise=1", command="eigen",
                                          expect=2).stderr
    state = first.folder / "search.state"
    state.write_bytes(state.read_bytes()[:-9])
    resumed = run.resume(first, *SMALL, command="eigen")
    assert "is damaged" in resumed.stderr and outcome(resumed) == outcome(
        run(*SMALL, command="eigen"))


STORED = {
    "steady": ("steady", ["GENERAL.solver=iterative"], ["kinetic_energy", "objective"]),
    "orbit": ("orbit", ["VELOCITY.force=sin(4*pi*t)*y, 0"], ["kinetic_energy"]),
    "growth": ("growth", [], ["growths"]),
    "eigen": ("eigen", [], ["eigenvalues", "adjoint_eigenvalues"]),
    "resolvent": ("resolvent", [], ["gains"]),
    "check": ("check", [], ["objective"]),
    "optimize": ("optimize", ["OPTIMIZE.flow=steady"], ["objective"]),
}


@pytest.mark.parametrize("name", STORED)
def test_a_stored_search_goes_on(run, tmp_path, name):
    """Each was suspended part of the way, and must open in every later release."""
    command, overrides, keys = STORED[name]
    case = [HERE / "stored_states" / "case.par", *overrides]
    folder = shutil.copytree(HERE / "stored_states" / name, tmp_path / "copy")
    resumed = run(*case, command=command, out=folder, flags=["--resume"])
    assert "resuming" in resumed.stdout and "damaged" not in resumed.stderr
    whole = run(*case, command=command)
    for key in keys:
        assert np.allclose(resumed.summary[key], whole.summary[key], rtol=1e-7, atol=0)
