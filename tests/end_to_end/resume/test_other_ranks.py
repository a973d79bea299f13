"""A run goes on with another number of ranks, in either sweep, whatever its state holds."""
import json

import pytest

from harness import at_step, checkpoint
from stored_runs import SEARCHES, SUSPENDED, assert_run_finishes, assert_search_finishes, label

STRIDES = checkpoint(strategy="twolevel", snapshots=2, stride=3)
ITERATIVE = ["GENERAL.solver=iterative", "VELOCITY.residualTol=1e-13", "PRESSURE.residualTol=1e-13"]
EVERY_FIELD = "ADJOINT.controls=initial, force, boundary, viscosity"
CASES = {
    "parameters and means": ["controls.par", "OBJECTIVE.type=dissipation", "OUTPUT.averageFrom=0"],
    "temperature and flow rate": ["conveyed.par"],
    "shape and a signal": ["bump.par"],
    "mesh file": ["plate.par", "GENERAL.startFrom=", "BOUNDARY.lid=velocity(1, 0)",
                  "ADJOINT.controls=initial, boundary, shape"],
    "extruded": ["plate.par", "BOUNDARY.lid=velocity(1, 0, 0.3)", "MESH.extrude=3, 0, 1",
                 "BOUNDARY.plate=wall", "BOUNDARY.zmin=periodic", "BOUNDARY.zmax=periodic",
                 "OBJECTIVE.target=1, 0, 0", "GENERAL.polynomialOrder=3", EVERY_FIELD, *ITERATIVE],
    "3D box": ["mixed3d.par", EVERY_FIELD],
    "3D blocks": ["mixed3d.par", "MESH.elements=3, 2, 2", *ITERATIVE],
    "turned faces": ["tiny.par", "MESH.map=(1 + y)*cos(-x*pi/2), (1 + y)*sin(-x*pi/2)",
                     "BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic", "VELOCITY.force=",
                     "BOUNDARY.ymax=velocity(-y, x)", "VELOCITY.initial=-0.1*y, 0.1*x"],
    "subcycled": ["tiny.par", "GENERAL.extrapolation=OIFS", "GENERAL.targetCFL=2", EVERY_FIELD],
    "continuous": ["tiny.par", "ADJOINT.method=continuous", EVERY_FIELD],
}


@pytest.mark.parametrize("name", CASES)
def test_each_job_has_other_ranks(run, name):
    """The third job reverses strides of both earlier ones, and the last has records of all."""
    case = [*CASES[name], "GENERAL.numSteps=12", *STRIDES]
    whole = run(*case)
    first, second, third = [(3, 2, 4), (1, 4, 3), (4, 1, 2)][list(CASES).index(name) % 3]
    job = run(*case, ranks=first, expect=75, **at_step(5))
    job = run.resume(job, *case, ranks=second, expect=75, **at_step(10))
    assert 0 < job.summary["reversed_steps"] < 9
    job = run.resume(job, *case, ranks=third)
    assert job.distance(whole) < (1e-8 if ITERATIVE[0] in case else 1e-10)
    assert list(job.table("adjoint.csv")["step"]) == list(range(11, -1, -1))
    assert not (job.folder / "checkpoints").exists()


def test_a_loose_iterative_solver_passes_the_replay_check(run):
    case = ["tiny.par", "GENERAL.solver=iterative", "VELOCITY.residualTol=1e-3",
            "PRESSURE.residualTol=1e-3"]
    job = run.resume(run(*case, ranks=3, expect=75, **at_step(35)), *case)
    assert job.distance(run(*case)) < 0.1


@pytest.mark.parametrize("entry", ["latest", "earlier"])
def test_another_partition_is_refused(run, entry):
    job = run("tiny.par", ranks=3, expect=75, **at_step(5))
    job = run.resume(job, "tiny.par", ranks=2, expect=75, **at_step(10))
    record = json.loads((job.folder / "run.json").read_text())
    identity = record["identity"]
    spoiled = identity if entry == "latest" else identity["earlier_partitions"][0]
    spoiled["partition"] = 16 * "0"
    (job.folder / "run.json").write_text(json.dumps(record))
    refused = run.resume(job, "tiny.par", expect=2)
    assert f"dealt out to {spoiled['ranks']} ranks in another way" in refused.stderr


@pytest.mark.parametrize("suspended", SUSPENDED, ids=label)
def test_a_run_that_a_release_stored(run, suspended):
    assert_run_finishes(run, suspended, moves=True)


@pytest.mark.parametrize("stored", SEARCHES, ids=lambda path: path.name)
def test_a_search_that_a_release_stored(run, stored):
    assert_search_finishes(run, stored, moves=True)
