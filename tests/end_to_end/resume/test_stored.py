"""What released versions stored must go on working. Add to stored/, and never change what is there.

Each folder of stored/ has a case.par, and what version 0.1.0 made of it: `done` is the
uninterrupted run, and each `forward...` and `reverse...` was suspended in that sweep, on the ranks
that its run.json gives. The reverse sweep of format1 has compression. format2 is of a later
version, with a tape on disk and shared files, and strides from jobs of several sizes.
stored_searches/ is alike.
"""
import json
import shutil

import h5py
import numpy as np
import pytest

from harness import HERE, Result

QUICK = True
STORED = sorted((HERE / "stored").iterdir())
SUSPENDED = sorted([*HERE.glob("stored/*/forward*"), *HERE.glob("stored/*/reverse*")])
SEARCHES = sorted(done.parent for done in HERE.glob("stored_searches/*/done"))
# That version took derivatives by numbers from differences of the expressions.
DIFFERENCED = 1e-8


def finished(stored):
    return Result(stored / "done")


def resume(run, suspended, moves, **how):
    out = shutil.copytree(suspended, run.folder / "out")
    ranks = json.loads((out / "run.json").read_text())["identity"]["ranks"]
    if moves:
        ranks = {1: 3, 2: 1, 3: 2}[ranks]
    result = run(suspended.parent / "case.par", out=out, flags=["--resume"], ranks=ranks, **how)
    assert all("differ by rounding" in line for line in result.stderr.splitlines()), result.stderr
    return result


def assert_close(found, expected, tolerance, name):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max(),
                               err_msg=name)


def assert_same_fields(result, expected, tolerance, groups):
    with h5py.File(expected.folder / "fields.h5") as fields:
        for group in groups:
            for dataset in fields.get(group, {}).values():
                assert_close(result.field(dataset.name), dataset[...], tolerance, dataset.name)


def assert_same_tables(result, expected, tolerance):
    for path in expected.folder.glob("*.csv"):
        table = expected.table(path.name)
        for column in set(table.dtype.names) - {"evaluations"}:
            assert_close(result.table(path.name)[column], table[column], tolerance,
                         f"{column} of {path.name}")


def derivatives(result):
    """By the controls that are numbers."""
    gradient = result.summary.get("gradient", {})
    return {"viscosity": gradient.get("viscosity"), **gradient.get("parameters", {})}


@pytest.mark.parametrize("moves", [False, True], ids=["same ranks", "other ranks"])
@pytest.mark.parametrize("suspended", SUSPENDED, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_suspended_run_finishes_to_rounding(run, suspended, moves):
    left, expected = Result(suspended).summary, finished(suspended.parent)
    result = resume(run, suspended, moves)
    sweep, steps = suspended.name.partition("_")[0], expected.summary["steps"]
    assert result.summary["resumed"][sweep] == left["steps"] - left.get("reversed_steps", 0)
    assert 0 < result.summary["resumed"][sweep] < steps

    tolerance = 1e-11 if left["solver"] == "direct" else 1e-9
    for key in ("steps", "time", "kinetic_energy", "objective"):
        assert result.summary.get(key) == pytest.approx(expected.summary.get(key), rel=tolerance,
                                                        abs=0)
    assert derivatives(result) == pytest.approx(derivatives(expected), rel=DIFFERENCED, abs=0)
    assert_same_fields(result, expected, tolerance, ("initial", "final", "gradient"))
    assert_same_tables(result, expected, tolerance)
    assert list(result.table("history.csv")["step"]) == list(range(steps + 1))
    if "objective" in expected.summary:
        assert list(result.table("adjoint.csv")["step"]) == list(range(steps - 1, -1, -1))


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_finished_run_is_recognized(run, tmp_path, stored):
    out = shutil.copytree(stored / "done", tmp_path / "out")
    assert "finished already" in run(stored / "case.par", out=out, flags=["--resume"]).stdout


def test_fields_open(run):
    stored = HERE / "stored" / "format1"
    result = run(stored / "case.par", f"GENERAL.startFrom={stored}/done/fields.h5",
                 "GENERAL.numSteps=0")
    np.testing.assert_allclose(result.field("/initial/velocity"),
                               finished(stored).field("/final/velocity"), rtol=0, atol=1e-14)


@pytest.mark.parametrize("moves", [False, True], ids=["same ranks", "other ranks"])
@pytest.mark.parametrize("stored", SEARCHES, ids=lambda path: path.name)
def test_suspended_search_finishes(run, stored, moves):
    result = resume(run, stored / "suspended", moves, command="optimize")
    expected = finished(stored)
    assert "resuming after 2 iterations" in result.stdout
    found, best = result.summary["optimize"], expected.summary["optimize"]
    assert (found["stop"], found["iterations"]) == (best["stop"], best["iterations"])
    assert found["controls"] == pytest.approx(best["controls"], rel=DIFFERENCED, abs=0)
    assert result.summary["objective"] == pytest.approx(best["objective"], rel=DIFFERENCED, abs=0)
    assert_same_fields(result, expected, DIFFERENCED, ("initial", "final"))
    assert_same_tables(result, expected, DIFFERENCED)


@pytest.mark.parametrize("stored", SEARCHES, ids=lambda path: path.name)
def test_finished_search_is_recognized(run, tmp_path, stored):
    out = shutil.copytree(stored / "done", tmp_path / "out")
    assert "finished already" in run(stored / "case.par", command="optimize", out=out,
                                     flags=["--resume"]).stdout
