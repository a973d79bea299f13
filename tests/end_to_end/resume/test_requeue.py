"""Jobs that are killed at seeded moments come back on 1 to 5 ranks, and without their local disks.

KILLS=1000 is the long version, and SEED=N starts it elsewhere.
"""
import collections
import os
import random
import shutil
import signal

from harness import at_step, checkpoint

STEPS = 60
CASE = ["tiny.par", "MESH.elements=5, 5", f"GENERAL.numSteps={STEPS}",
        "ADJOINT.controls=initial, force, boundary, viscosity"]


def draw_keys(chance, folder, levels):
    """A cap keeps the archive a few strides behind."""
    return checkpoint(directory=folder / "local", archive=folder / "archive", levels=levels,
                      stride=chance.choice([4, 6, 10]), tape=chance.choice(["memory", "disk"]),
                      ranksPerFile=chance.choice([1, 1, 2, 5]),
                      bandwidth=chance.choice(["none", "2MB/s", "20MB/s"]),
                      compression=chance.choice(["none", "none", "lossless"]))


def draw_kill(chance, ranks):
    """Before a step, which may be a replay, or between two files."""
    event, most = chance.choice([("AT_STEP", 90), ("AT_STEP", 40), ("AT_RENAME", 16)])
    return at_step(chance.randint(1, most), signal.SIGKILL, chance.randrange(ranks), event)


def requeue_until_done(run, chance, folder, seen):
    """Returns the result, and the numbers of ranks that its jobs had."""
    levels, moves = chance.choice([2, 3, 3]), chance.random() < 0.7
    counts, result = [chance.randint(1, 5)], None
    while result is None or result.code != 0:
        counts.append(chance.randint(1, 5) if moves else counts[0])
        if levels == 3:
            seen["wiped disks"] += (folder / "local").exists()
            shutil.rmtree(folder / "local", ignore_errors=True)
        kill = draw_kill(chance, counts[-1]) if len(counts) < 7 else {}
        result = run(*CASE, *draw_keys(chance, folder, levels), out=folder / "out",
                     flags=["--resume"], ranks=counts[-1], expect=None, **kill)
        assert result.code in (0, -9, 137), result.stderr
        if result.code != 0:
            reverses = any(folder.glob("*/*-adjoint*"))
            seen.update(["kills", "in reverse" if reverses else "going forward"])
    return result, set(counts[1:])


def test_killed_jobs_reach_the_gradient(run, tmp_path):
    whole = {ranks: run(*CASE, ranks=ranks) for ranks in range(1, 6)}
    seed, seen, farthest = int(os.environ.get("SEED", 0)), collections.Counter(), 0
    while seen["kills"] < int(os.environ.get("KILLS", 16)):
        seed += 1
        folder = tmp_path / f"seed {seed}"
        result, counts = requeue_until_done(run, random.Random(seed), folder, seen)
        if len(counts) == 1:
            assert result.outcome == whole[min(counts)].outcome, seed
        farthest = max(farthest, result.distance(whole[1]))
        assert farthest < 1e-10, seed
        assert not list(folder.glob("*/*.ckpt*")), seed
        seen["runs with the same bits" if len(counts) == 1 else "runs that changed ranks"] += 1
        resumed = result.summary.get("resumed", {})
        seen["runs that took up saved work"] += resumed.get("forward", 0) > 0
        shutil.rmtree(folder)
    assert seen["runs that took up saved work"] > 0
    print(dict(seen), f"largest difference {farthest:.1e}")
