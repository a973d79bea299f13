"""The twin experiment of docs/gallery/noisy-recovery.md, with its own noise and with other."""
import functools
import subprocess
import sys

import numpy as np
import pytest
from scipy.integrate import trapezoid

from harness import SHIPPED, Runner

CASE, TABLE = "noisy-recovery.par", SHIPPED / "noisy-recovery.csv"
COUNTS = (50, 100, 200)


def write_table(truth, path, seed):
    subprocess.run([sys.executable, SHIPPED.parent / "python/noisy_readings.py", truth.folder, path,
                    "--seed", str(seed)], check=True)
    return path


def readings(table):
    """Times x columns, with NaN in the gaps."""
    return np.genfromtxt(table, delimiter=",", skip_header=1)[:, 1:]


def noise_of(table, truth):
    """With the exact readings beside it."""
    history, names = truth.table("history.csv"), table.read_text().split("\n")[0].split(",")[1:]
    exact = np.column_stack([history[name] for name in names])
    return readings(table) - exact, exact


def error(truth, found):
    hidden = truth.field("/initial/velocity")
    return truth.norm(found.field("/initial/velocity") - hidden) / truth.norm(hidden)


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("truth"))(
        CASE, "PARAMETERS.hidden=1", "TERM_MISFIT.target=0, 0")


@pytest.fixture(scope="module", params=["shipped", "other"])
def table(request, truth):
    return TABLE if request.param == "shipped" else write_table(truth, truth.folder / "2.csv", 2)


@pytest.fixture(scope="module")
def search(table, tmp_path_factory):
    """No tolerance ends it early, which would hide an error that grows."""
    run = Runner(tmp_path_factory.mktemp("searches"))

    @functools.cache
    def search(iterations, *overrides):
        return run(CASE, f"TERM_MISFIT.target=file({table})", f"OPTIMIZE.iterations={iterations}",
                   "OPTIMIZE.tolerance=1e-300", *overrides, command="optimize")
    return search


def test_the_script_makes_the_shipped_table(truth, tmp_path):
    again = write_table(truth, tmp_path / "1.csv", 1)
    np.testing.assert_allclose(readings(again), readings(TABLE), atol=1.5e-4)


def test_the_noise_is_a_tenth_of_the_signal_and_has_gaps(truth, table):
    noise, exact = noise_of(table, truth)
    kept = np.isfinite(noise)
    assert np.linalg.norm(noise[kept]) == pytest.approx(0.1 * np.linalg.norm(exact[kept]), rel=1e-3)
    assert 0.75 < kept.mean() < 0.85


@pytest.mark.parametrize("iterations", COUNTS)
def test_regularization_leaves_under_a_quarter_of_the_error(truth, search, iterations):
    regularized, plain = search(iterations), search(iterations, "PARAMETERS.alpha=0")
    assert error(truth, regularized) < error(truth, plain) / 4
    assert plain.summary["terms"]["misfit"] < regularized.summary["terms"]["misfit"]


def test_only_the_unregularized_error_grows_with_more_iterations(truth, search):
    errors = np.array([error(truth, search(count)) for count in (20, *COUNTS)])
    assert np.all(errors <= 1.002 * np.minimum.accumulate(errors)) and errors[-1] < 0.06
    # On its way to the optimum, a search may pass a little closer to the truth.
    assert errors[-1] < 1.05 * error(truth, search(10))
    plain = np.array([error(truth, search(count, "PARAMETERS.alpha=0")) for count in COUNTS])
    assert np.all(plain[1:] > 1.2 * plain[:-1])


def test_the_weight_leaves_the_misfit_that_the_noise_explains(truth, table, search):
    noise, _ = noise_of(table, truth)
    expected = trapezoid(np.nansum(noise**2, 1) / 2, truth.table("history.csv")["time"])
    assert search(COUNTS[-1]).summary["terms"]["misfit"] == pytest.approx(expected, rel=0.02)
