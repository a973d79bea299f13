"""Runs the program as a user would, and reads what it wrote."""
import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np

HERE = Path(__file__).resolve().parent
SHIPPED = HERE.parent.parent / "cases"


def case_path(case):
    """A path, or the name of a case of the tests or, failing that, a shipped one."""
    if isinstance(case, Path):
        return case
    own = HERE / "cases" / case
    return own if own.exists() else SHIPPED / case


def command_line(case, *overrides, command=None, ranks=1, flags=(), program="NEKADJ"):
    words = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks > 1 else []
    words += [os.environ[program]] + ([command] if command else []) + [str(case_path(case))]
    for override in overrides:
        words += ["--set", override]
    return words + list(flags)


class Result:
    def __init__(self, process, folder):
        self.code, self.stdout, self.stderr = process.returncode, process.stdout, process.stderr
        self.folder = folder

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    def field(self, name, file="fields.h5"):
        with h5py.File(self.folder / file) as fields:
            return fields[name][...]

    def table(self, name):
        return np.atleast_1d(np.genfromtxt(self.folder / name, delimiter=",", names=True,
                                           dtype=None, encoding="ascii"))

    @property
    def gradient(self):
        return self.field("/gradient/initial")

    def dot(self, a, b):
        return float(np.sum(self.field("/mesh/mass")[:, None] * a * b))

    def norm(self, a):
        return self.dot(a, a) ** 0.5


class Runner:
    """Each call is one run, in a new output folder unless `out` names one."""

    def __init__(self, folder):
        self.folder = folder
        self.count = 0

    def __call__(self, case, *overrides, expect=0, out=None, environment=None, flags=(), **how):
        self.count += 1
        out = out or self.folder / f"run {self.count}"
        process = subprocess.run(
            command_line(case, *overrides, flags=["--out", str(out), *flags], **how),
            capture_output=True, text=True, timeout=240, cwd=self.folder,
            env={**os.environ, **(environment or {})})
        assert expect is None or process.returncode == expect, process.stdout + process.stderr
        return Result(process, out)
