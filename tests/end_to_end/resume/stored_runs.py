"""Finishes the runs and searches that releases stored, and compares them with their results."""
import json
import shutil

import h5py
import numpy as np
import pytest

from harness import HERE, Result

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


def label(suspended):
    return f"{suspended.parent.name}-{suspended.name}"


def assert_run_finishes(run, suspended, moves):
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


def assert_search_finishes(run, stored, moves):
    result = resume(run, stored / "suspended", moves, command="optimize")
    expected = finished(stored)
    assert "resuming after 2 iterations" in result.stdout
    found, best = result.summary["optimize"], expected.summary["optimize"]
    assert (found["stop"], found["iterations"]) == (best["stop"], best["iterations"])
    assert found["controls"] == pytest.approx(best["controls"], rel=DIFFERENCED, abs=0)
    assert result.summary["objective"] == pytest.approx(best["objective"], rel=DIFFERENCED, abs=0)
    assert_same_fields(result, expected, DIFFERENCED, ("initial", "final"))
    assert_same_tables(result, expected, DIFFERENCED)
