"""What lossless compression saves and costs on flow data. Not a test.

usage: NEKADJ=build/nekadj MPIEXEC=mpirun python3 tests/end_to_end/bench_compression.py
"""
import tempfile
from pathlib import Path

from harness import SHIPPED, Runner, checkpoint

print("case          ratio  MB/s  steps' worth of time a snapshot")
with tempfile.TemporaryDirectory(dir=".") as folder:
    run = Runner(Path(folder).resolve())
    for case, steps in (("cavity.par", 1000), ("cavity3d.par", 400), ("cylinder.par", 200)):
        summary = run(SHIPPED / case, "OBJECTIVE.type=energy", "GENERAL.stopAt=numSteps",
                      f"GENERAL.numSteps={steps}",
                      *checkpoint(stride=steps // 20, compression="lossless")).summary
        report, seconds = summary["checkpoint"], summary["seconds"]
        rate = report["written_bytes"] / seconds["compression"]
        ratio = report["written_bytes"] / report["stored_bytes"]
        print(f"{case:13} {ratio:5.2f} {rate / 1e6:5.0f}",
              f"{report['snapshot_bytes'] / rate / seconds['forward_step']:6.2f}")
