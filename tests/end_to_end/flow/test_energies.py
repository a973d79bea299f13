"""Final energies against Nek5000's, and an independent implementation's."""
import csv

import numpy as np
import pytest

from harness import HERE

with open(HERE / "cases" / "energies.csv") as table:
    ROWS = list(csv.DictReader(table))


@pytest.mark.parametrize("row,ranks", [
    pytest.param(row, ranks, id=f"{row['case']}-{row['overrides']}-{ranks}")
    for row in ROWS for ranks in ([2] if row["case"].startswith("bench") else [1, 2, 3, 4])])
def test_reference_energy(run, row, ranks):
    result = run(row["case"], "OBJECTIVE.type=", *row["overrides"].split(), ranks=ranks)
    assert result.summary["kinetic_energy"] == pytest.approx(
        float(row["kinetic_energy"]), rel=float(row["relative_tolerance"]), abs=0)


@pytest.mark.parametrize("ranks", [2, 4, 6, 12])
def test_fields_do_not_depend_on_the_rank_count(run, ranks):
    one, many = run("mixed3d.par"), run("mixed3d.par", ranks=ranks)
    for name in ["/mesh/points", "/mesh/mass", "/initial/velocity"]:
        np.testing.assert_array_equal(many.field(name), one.field(name))
    for name in ["/final/velocity", "/final/pressure", "/gradient/initial"]:
        np.testing.assert_allclose(many.field(name), one.field(name), rtol=0, atol=1e-11)


def test_plain_loops_stand_in_for_libxsmm(run):
    plain = run("mixed3d.par", environment={"LIBXSMM_TARGET": "generic"})
    np.testing.assert_allclose(plain.gradient, run("mixed3d.par").gradient, rtol=0, atol=1e-11)
