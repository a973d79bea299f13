"""Predicted against measured normalized runtime of a small 3D cavity, by stride. Not a test.

usage: NEKADJ=build/nekadj MPIEXEC=mpirun python3 tests/end_to_end/bench_plan.py [SCHEDULE]
"""
import json
import sys
import tempfile
from pathlib import Path

from harness import SHIPPED, Runner, checkpoint

schedule = sys.argv[1] if len(sys.argv) > 1 else "mixed"
print("stride  replays a step  predicted  measured   error")
with tempfile.TemporaryDirectory(dir=".") as folder:
    run = Runner(Path(folder).resolve())
    for stride in (50, 100, 250, 500, 1250, 2500):
        case = [SHIPPED / "cavity3d.par", "MESH.elements=2, 2, 2", "GENERAL.numSteps=2500",
                *checkpoint(stride=stride, schedule=schedule)]
        predicted = json.loads(run(*case, command="plan", flags=["--json"]).stdout)
        measured = run(*case).summary
        runtimes = predicted["normalized_runtime"], measured["normalized_runtime"]
        print(f"{stride:6} {measured['checkpoint']['replayed_steps'] / 2500:15.2f}",
              f"{runtimes[0]:10.2f} {runtimes[1]:9.2f} {runtimes[0] / runtimes[1] - 1:+7.1%}")
