"""Times repeated gradient calls from Python against their two sweeps, on the 2D cavity.

    PYTHONPATH=build/python python3 tests/end_to_end/bench_python.py build/nekadj

Each round takes a call, with a new initial field, and a run of the program, whose summary has the
time of its own two sweeps. Those include the checkpoints, but not start-up or output.
"""
import statistics
import subprocess
import sys
import tempfile
import time

import nekadj

ROUNDS = 21


def measure(program, steps):
    path = nekadj.CASES / "cavity.par"
    own, programs, calls = [], [], []
    with nekadj.Case(path, {"GENERAL.numSteps": steps}) as case, \
            tempfile.TemporaryDirectory() as folder:
        case.gradient()
        for index in range(ROUNDS):
            subprocess.run([program, path, "--set", f"GENERAL.numSteps={steps}", "--out", folder,
                            "--quiet"], check=True)
            seconds = nekadj.load(folder).summary["seconds"]
            start = time.perf_counter()
            result = case.gradient(initial=(1 - 0.01 * index) * case.initial)
            calls.append(time.perf_counter() - start)
            own.append(calls[-1] / sum(result.seconds.values()))
            programs.append(calls[-1] / (seconds["forward"] + seconds["reverse"]))
    print(f"{steps:5} steps: a call takes {1e3 * statistics.median(calls):6.1f} ms, "
          f"{statistics.median(own):.3f} of its own sweeps and "
          f"{statistics.median(programs):.3f} of the program's")


if __name__ == "__main__":
    for count in (1000, 50):
        measure(sys.argv[1], count)
