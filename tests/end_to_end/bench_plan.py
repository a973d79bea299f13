"""Predicted against measured normalized runtime of a small 3D cavity, by stride. Not a test.

A shared machine only ever slows a sweep down, so the measured figure is the ratio of the fastest
reverse sweep to the fastest forward one, over runs that are short and take turns.

usage: NEKADJ=build/nekadj MPIEXEC=mpirun python3 tests/end_to_end/bench_plan.py [SCHEDULE]
"""
import json
import statistics
import sys
import tempfile
from pathlib import Path

from harness import SHIPPED, Runner, checkpoint

REPEATS, STEPS, STRIDES = 8, 2500, (50, 100, 250, 500, 1250, 2500)
schedule = sys.argv[1] if len(sys.argv) > 1 else "mixed"
predicted, measured, replays = ({stride: [] for stride in STRIDES} for _ in range(3))
with tempfile.TemporaryDirectory(dir=".") as folder:
    run = Runner(Path(folder).resolve())
    for stride in REPEATS * STRIDES:
        case = [SHIPPED / "cavity3d.par", "MESH.elements=2, 2, 2", "GENERAL.polynomialOrder=5",
                f"GENERAL.numSteps={STEPS}", *checkpoint(stride=stride, schedule=schedule)]
        plan = json.loads(run(*case, command="plan", flags=["--json"]).stdout)
        summary = run(*case).summary
        predicted[stride].append(plan["normalized_runtime"])
        measured[stride].append(summary["seconds"])
        replays[stride] = summary["checkpoint"]["replayed_steps"] / STEPS

print("stride  replays a step  predicted  measured   error  single runs")
for stride in STRIDES:
    runs, model = measured[stride], statistics.median(predicted[stride])
    real = min(each["reverse"] for each in runs) / min(each["forward"] for each in runs)
    singles = [each["reverse"] / each["forward"] for each in runs]
    print(f"{stride:6} {replays[stride]:15.2f} {model:10.2f} {real:9.2f} {model / real - 1:+7.1%}",
          f" {min(singles):.2f} to {max(singles):.2f}")
