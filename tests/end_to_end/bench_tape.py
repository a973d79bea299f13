"""What the tape on disk spares the 3D cavity of bench7.par, and what it costs. Not a test.

The settings take turns, and each sweep's time is set against the mean of the plain forward runs
just before and after its run. Every third round also has three caps on the bandwidth.

usage: NEKADJ=build/nekadj MPIEXEC=mpirun python3 tests/end_to_end/bench_tape.py [ROUNDS]
"""
import collections
import json
import statistics
import sys
import tempfile
from pathlib import Path

from harness import SHIPPED, Runner, checkpoint

STEPS, STRIDE = 750, 250
FORWARD = [SHIPPED / "bench7.par", f"GENERAL.numSteps={STEPS}"]
GRADIENT = [*FORWARD, "OBJECTIVE.type=energy", *checkpoint(stride=STRIDE, memory="900MiB")]


def cap_for(share, seconds, report):
    """The bandwidth at which a stride has time for its snapshot, and that share of its entries."""
    return (share * STRIDE * report["tape_bytes"] + report["snapshot_bytes"]) / (STRIDE * seconds)


def time_plain_run(run):
    return run(*FORWARD, *checkpoint(strategy="offline")).summary["seconds"]["forward"]


def measure(run, keys, plain, columns):
    """Adds another plain run's time to that list."""
    plan = json.loads(run(*GRADIENT, *keys, command="plan", flags=["--json"]).stdout)
    summary = run(*GRADIENT, *keys).summary
    plain.append(time_plain_run(run))
    columns["planned"].append(plan["replayed_steps"] / STEPS)
    columns["replays"].append(summary["checkpoint"]["replayed_steps"] / STEPS)
    for sweep in ("forward", "reverse"):
        columns[sweep].append(summary["seconds"][sweep] / statistics.mean(plain[-2:]))
    return summary["checkpoint"]


def describe(values):
    return f"{statistics.median(values):6.2f} ({min(values):.2f} to {max(values):.2f})"


rows = collections.defaultdict(lambda: collections.defaultdict(list))
with tempfile.TemporaryDirectory(dir=".") as folder:
    run = Runner(Path(folder).resolve())
    plain = [time_plain_run(run)]
    for turn in range(int(sys.argv[1]) if len(sys.argv) > 1 else 7):
        report = measure(run, [], plain, rows["memory"])
        measure(run, checkpoint(tape="disk"), plain, rows["disk"])
        for share in (0.25, 0.5, 0.75) if turn % 3 == 0 else ():
            cap = f"{cap_for(share, plain[-1] / STEPS, report):.0f}B/s"
            measure(run, checkpoint(tape="disk", bandwidth=cap), plain, rows[f"disk, {share:.0%}"])

print(f"{'tape':10}", *(f"{name:>21}" for name in rows["memory"]))
for name, columns in rows.items():
    print(f"{name:10}", *map(describe, columns.values()))
