"""Runs killed at seeded random moments resume to the same bits. KILLS=200 is the long version."""
import collections
import os
import random
import shutil
import signal
import time

from harness import checkpoint, wait_until

STEPS, STRIDE = 200, 20
COMMON = [f"GENERAL.numSteps={STEPS}", "GENERAL.writeInterval=90"]


def last_step(path):
    rows = path.read_text().split("\n")[1:-1] if path.exists() else []
    return int(rows[-1].split(",")[0]) if rows else None


def draw_keys(chance, archive):
    """The cap keeps a write in flight for most of the time."""
    keys = chance.choice([{"stride": STRIDE}, {"stride": STRIDE},
                          {"strategy": "resilient", "snapshots": 12, "maxDistance": STRIDE,
                           "adjointInterval": STRIDE}])
    if chance.random() < 0.25:
        keys["archive"] = archive
    if chance.random() < 0.25:
        keys["compression"] = "lossless"
    return checkpoint(bandwidth="1MB/s", **keys)


def kill_once(run, chance, overrides, out, ranks, seconds, seen):
    """Returns whether the kill came before the run's end."""
    record = out / "run.json"
    before = record.stat().st_ino if record.exists() else None
    with run.start("tiny.par", *overrides, out=out, flags=["--resume"], ranks=ranks) as started:
        wait_until(lambda: started.process.poll() is not None
                   or record.exists() and record.stat().st_ino != before)
        pids = started.pids()
        delay, victim = chance.uniform(0, seconds), chance.randrange(2 * ranks)
        time.sleep(delay)
        alone = ranks > 1 and victim < len(pids)
        if pids and started.process.poll() is None:
            started.send(signal.SIGKILL, [pids[victim]] if alone else pids)
        result = started.finish(expect=None)
    assert result.code in (0, -9, 137), result.stderr
    if result.code == 0 or (out / "summary.json").exists():
        return False
    seen["reverse" if last_step(out / "adjoint.csv") is not None else "forward"] += 1
    seen["one rank of several"] += alone
    seen["mid-write"] += any((out / "checkpoints").glob("*.tmp"))
    return True


def check_work_redone(resumed, forward, reverse):
    """The tables are synced at each save, so their last rows lie in the stride that was under way.
    Only that stride is lost, and the one before it if its save was in flight."""
    assert resumed.get("forward", 0) >= (forward or 0) - 2 * STRIDE
    assert reverse is None or resumed.get("reverse", STEPS) <= reverse + 2 * STRIDE
    assert "reverse" not in resumed or resumed["forward"] == STEPS


def test_killed_runs_resume_to_the_same_bits(run, tmp_path):
    wanted, seconds, seen = {}, {}, collections.Counter()
    for ranks in (1, 2, 3):
        whole = run("tiny.par", *COMMON, *checkpoint(stride=STRIDE, bandwidth="1MB/s"), ranks=ranks)
        wanted[ranks] = whole.outcome
        seconds[ranks] = sum(whole.summary["seconds"][sweep] for sweep in ("forward", "reverse"))
    seed = 0
    while seen["runs"] < int(os.environ.get("KILLS", 9)):
        seed += 1
        chance, ranks, out = random.Random(seed), 1 + seed % 3, tmp_path / f"seed {seed}"
        overrides = COMMON + draw_keys(chance, tmp_path / "archive")
        rounds = chance.choice([1, 1, 1, 3])
        kills = sum(kill_once(run, chance, overrides, out, ranks, seconds[ranks] / rounds, seen)
                    for _ in range(rounds))
        seen["runs"] += kills > 0
        seen["runs killed repeatedly"] += kills > 1
        finished = (out / "summary.json").exists()
        reached = last_step(out / "history.csv"), last_step(out / "adjoint.csv")
        result = run("tiny.par", *overrides, out=out, flags=["--resume"], ranks=ranks)
        assert result.outcome == wanted[ranks], seed
        assert not list((tmp_path / "archive").glob("*")), seed
        if not finished:
            check_work_redone(result.summary.get("resumed", {}), *reached)
        shutil.rmtree(out)
    print(dict(seen))
