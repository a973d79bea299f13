"""Paths and names are bytes, and need not be UTF-8 as the JSON files must."""
import os
import signal

import pytest

from harness import SHIPPED, at_step, checkpoint

LATIN = os.fsdecode(b"entr\xe9e")


@pytest.mark.parametrize("tier", ["directory", "archive"])
def test_a_tier_is_remembered(run, tmp_path, tier):
    place = tmp_path / LATIN
    suspended = run("tiny.par", *checkpoint(**{tier: place}), expect=75, **at_step(25))
    assert f"the files are still in {place}" in run.resume(suspended, "tiny.par", expect=2).stderr
    run("tiny.par", out=suspended.folder, flags=["--fresh"])
    assert not any(place.glob("*"))


def test_a_boundary_runs_and_its_change_is_noticed(run, tmp_path):
    mesh = tmp_path / "cylinder.msh"
    mesh.write_bytes((SHIPPED / "cylinder.msh").read_bytes()
                     .replace(b'"walls"', b'"%s"' % os.fsencode(LATIN)))
    keys = [f"MESH.file={mesh}", "BOUNDARY.walls=", "GENERAL.steadyTol=", "GENERAL.numSteps=4",
            "GENERAL.polynomialOrder=3", f"OUTPUT.forces={LATIN}"]
    wall, slip = (f"BOUNDARY.{LATIN}={condition}" for condition in ("wall", "velocity(0.1, 0)"))
    suspended = run("cylinder.par", *keys, wall, expect=75, **at_step(2))
    assert "BOUNDARY.entr?e" in run.resume(suspended, "cylinder.par", *keys, slip, expect=2).stderr
    assert run.resume(suspended, "cylinder.par", *keys, wall).summary["resumed"] == {"forward": 2}


def test_the_summary_gives_the_cause_of_a_failure(run, tmp_path):
    out = tmp_path / LATIN
    with run.start("tiny.par", out=out, **at_step(2, signal.SIGSTOP)) as started:
        rank = started.stopped_rank()
        (out / "fields.h5").mkdir()
        started.send(signal.SIGCONT, [rank])
        assert "entr?e/fields.h5" in started.finish(expect=1).summary["error"]
