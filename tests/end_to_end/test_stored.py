"""What released versions stored must go on working. Add to stored/, and never change what is there.

stored/format1 was made from its case.par: `forward` and `reverse` were suspended on two ranks, the
second with compression, and `done` is the uninterrupted run.
"""
import shutil

import numpy as np
import pytest

from harness import HERE, Result

QUICK = True
STORED = sorted((HERE / "stored").iterdir())


def finished(stored):
    return Result(stored / "done")


@pytest.mark.parametrize("sweep", ["forward", "reverse"])
@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_suspended_run_finishes_to_rounding(run, tmp_path, stored, sweep):
    out = shutil.copytree(stored / sweep, tmp_path / "out")
    left = Result(out).summary
    result = run(stored / "case.par", out=out, flags=["--resume"], ranks=2)
    assert result.summary["resumed"][sweep] == left["steps"] - left.get("reversed_steps", 0) > 0
    assert all("arithmetic" in line for line in result.stderr.splitlines())
    for name in ("/gradient/initial", "/final/velocity", "/final/pressure"):
        np.testing.assert_allclose(result.field(name), finished(stored).field(name), rtol=0,
                                   atol=1e-11)
    assert list(result.table("history.csv")["step"]) == list(range(13))
    assert list(result.table("adjoint.csv")["step"]) == list(range(11, -1, -1))


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_finished_run_is_recognized_and_its_fields_open(run, tmp_path, stored):
    out = shutil.copytree(stored / "done", tmp_path / "out")
    assert "finished already" in run(stored / "case.par", out=out, flags=["--resume"]).stdout
    result = run(stored / "case.par", f"GENERAL.startFrom={out}/fields.h5", "GENERAL.numSteps=0")
    np.testing.assert_allclose(result.field("/initial/velocity"),
                               finished(stored).field("/final/velocity"), rtol=0, atol=1e-14)
