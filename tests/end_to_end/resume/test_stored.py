"""What released versions stored must go on working. Add to stored/, and never change what is there.

Each folder of stored/ has a case.par, and what version 0.1.0 made of it: `done` is the
uninterrupted run, and each `forward...` and `reverse...` was suspended in that sweep, on the ranks
that its run.json gives. The reverse sweep of format1 has compression. format2 is of a later
version, with a tape on disk and shared files, and strides from jobs of several sizes.
stored_searches/ is alike.
"""
import shutil

import numpy as np
import pytest

from harness import HERE
from stored_runs import (SEARCHES, SUSPENDED, assert_run_finishes, assert_search_finishes,
                         finished, label)

QUICK = True
STORED = sorted((HERE / "stored").iterdir())


@pytest.mark.parametrize("suspended", SUSPENDED, ids=label)
def test_suspended_run_finishes_to_rounding(run, suspended):
    assert_run_finishes(run, suspended, moves=False)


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


@pytest.mark.parametrize("stored", SEARCHES, ids=lambda path: path.name)
def test_suspended_search_finishes(run, stored):
    assert_search_finishes(run, stored, moves=False)


@pytest.mark.parametrize("stored", SEARCHES, ids=lambda path: path.name)
def test_finished_search_is_recognized(run, tmp_path, stored):
    out = shutil.copytree(stored / "done", tmp_path / "out")
    assert "finished already" in run(stored / "case.par", command="optimize", out=out,
                                     flags=["--resume"]).stdout
