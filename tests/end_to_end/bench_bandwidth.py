"""The `auto` stride and the waits of the 3D cavity under caps on the bandwidth. Not a test.

usage: NEKADJ=build/nekadj MPIEXEC=mpirun python3 tests/end_to_end/bench_bandwidth.py [RANKS]
"""
import sys
import tempfile
from pathlib import Path

from harness import SHIPPED, Runner

ranks = int(sys.argv[1]) if len(sys.argv) > 1 else 1
print("cap, MB/s  expected stride  mean stride  forward wait  reverse wait")
with tempfile.TemporaryDirectory(dir=".") as folder:
    run = Runner(Path(folder).resolve())
    for cap in (2, 5, 15):
        summary = run(SHIPPED / "cavity3d.par", "GENERAL.numSteps=1500",
                      "CHECKPOINT.stride=auto", "CHECKPOINT.minStride=1",
                      f"CHECKPOINT.bandwidth={cap}MB/s", ranks=ranks).summary
        report, seconds = summary["checkpoint"], summary["seconds"]
        expected = ranks * report["snapshot_bytes"] / (cap * 1e6 * seconds["forward_step"])
        whole = report["strides"][:-1]
        print(f"{cap:9} {expected:16.1f} {sum(whole) / len(whole):12.1f}",
              *(f"{seconds[sweep + '_io_wait'] / seconds[sweep]:13.2%}"
                for sweep in ("forward", "reverse")))
