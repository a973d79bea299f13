"""Runs the program as a user would, and reads what it wrote."""
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

HERE = Path(__file__).resolve().parent
SHIPPED = HERE.parent.parent / "cases"

# Open MPI then starts no daemon for a lone rank, and does not linger after a rank's failure.
os.environ.setdefault("OMPI_MCA_ess_singleton_isolated", "1")
os.environ.setdefault("OMPI_MCA_odls_base_sigkill_timeout", "0")
# Without a daemon all lone ranks have the same job number, and one that ends removes the folder
# that another is making. So Open MPI's files go where no other process puts its own.
MPI_FILES = tempfile.TemporaryDirectory(prefix="nekadj-mpi-")
os.environ["OMPI_MCA_orte_tmpdir_base"] = MPI_FILES.name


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


def checkpoint(**keys):
    return [f"CHECKPOINT.{key}={value}" for key, value in keys.items()]


def at_step(count, number=signal.SIGUSR1, rank=0, event="AT_STEP"):
    """Arguments for a run in which a rank signals itself before that step, replays included."""
    return {"program": "NEKADJ_SPOILED", "environment": {event: f"{count} {rank} {int(number)}"}}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def process_status(pid):
    """The state's letter and the parent, or None for a process that is gone."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return None
    return state, int(parent)


def last_descendants(pid):
    """Those that have no children of their own."""
    parents = {int(name): status[1] for name in os.listdir("/proc")
               if name.isdigit() and (status := process_status(name))}
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return sorted(set(family[1:]) - set(parents.values()))


def assert_exact_gradient(result):
    """Of a `check` with the discrete adjoint."""
    errors = {key: result.summary["check"][key] for key in ("relative_error", "dot_product")}
    print(errors)
    assert errors["relative_error"] < 1e-6 and errors["dot_product"] < 1e-11, errors


class Result:
    def __init__(self, folder, code=None, stdout="", stderr=""):
        self.folder, self.code, self.stdout, self.stderr = folder, code, stdout, stderr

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

    @property
    def outcome(self):
        """All that must not depend on how a run was checkpointed or interrupted."""
        summary = self.summary
        found = {key: summary.get(key) for key in (
            "status", "steps", "time", "kinetic_energy", "objective", "gradient")}
        for path in self.folder.iterdir():
            if path.suffix == ".h5":
                with h5py.File(path) as fields:
                    names = []
                    fields.visit(names.append)
                    found[path.name] = [fields[name][...].tobytes() for name in names
                                        if isinstance(fields[name], h5py.Dataset)]
            elif path.name not in ("summary.json", "run.json", "case.par", "schedule.csv"):
                found[path.name] = path.read_text() if path.is_file() else "a folder"
        return found

    def distance(self, other):
        """The largest difference of any field or derivative from another run's, over its size."""
        def numbers(tree):
            return [value for item in tree.values()
                    for value in (numbers(item) if isinstance(item, dict) else [item])]
        pairs = list(zip(*(numbers({key: result.summary.get(key, {})
                                    for key in ("objective", "gradient")})
                           for result in (self, other))))
        with h5py.File(other.folder / "fields.h5") as fields:
            pairs += [(self.field(dataset.name), dataset[...])
                      for group in ("final", "mean", "gradient")
                      for dataset in fields.get(group, {}).values()]
        return max(np.abs(np.subtract(found, wanted)).max() / (np.abs(wanted).max() or 1)
                   for found, wanted in pairs)

    def dot(self, a, b):
        return float(np.sum(self.field("/mesh/mass")[:, None] * a * b))

    def norm(self, a):
        return self.dot(a, a) ** 0.5

    def values(self, key="eigenvalues"):
        """A list of complex numbers in the summary."""
        return np.array([complex(*pair) for pair in self.summary[key]])

    def mode(self, name, scalar=""):
        real, imaginary = (self.field(f"/modes/{name}/{part}{scalar and '_' + scalar}")
                           for part in ("real", "imaginary"))
        return real + 1j * imaginary

    def product(self, a, b):
        """The integral of a . b, with neither conjugated."""
        return np.sum(self.field("/mesh/mass") * (a * b).T)

    @property
    def as_start(self):
        """The override that starts another run from this one's fields."""
        return f"GENERAL.startFrom={self.folder / 'fields.h5'}"


class Started:
    """A run that is under way. Leaving its `with` block ends it."""

    def __init__(self, process, folder, ranks):
        self.process, self.folder, self.ranks = process, folder, ranks

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.send(signal.SIGKILL)
        self.process.__exit__(None, None, None)

    def pids(self):
        """Of the ranks, which are children of Open MPI's mpiexec and grandchildren of MPICH's."""
        return [self.process.pid] if self.ranks == 1 else last_descendants(self.process.pid)

    def send(self, number, pids=None):
        for pid in pids or self.pids():
            try:
                os.kill(pid, number)
            except ProcessLookupError:
                pass

    def stopped_rank(self):
        """Waits for a rank to stop itself, and gives its process."""
        def stopped():
            return [pid for pid in self.pids() if (process_status(pid) or "?")[0] == "T"]
        wait_until(stopped)
        return stopped()[0]

    def finish(self, expect=0):
        stdout, stderr = self.process.communicate(timeout=240)
        code = self.process.returncode
        assert expect is None or code == expect, f"exit {code}\n{stdout}{stderr}"
        return Result(self.folder, code, stdout, stderr)


class Runner:
    """Each call is one run, in a new output folder unless `out` names one."""

    def __init__(self, folder):
        self.folder = folder
        self.count = 0

    def start(self, case, *overrides, out=None, environment=None, flags=(), **how):
        self.count += 1
        out = out or self.folder / f"run {self.count}"
        own = {"OMPI_MCA_orte_tmpdir_base": tempfile.mkdtemp(dir=MPI_FILES.name)}
        process = subprocess.Popen(
            command_line(case, *overrides, flags=["--out", str(out), *flags], **how),
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, errors="surrogateescape",
            cwd=self.folder, env={**os.environ, **own, **(environment or {})})
        return Started(process, out, how.get("ranks", 1))

    def __call__(self, case, *overrides, expect=0, **how):
        with self.start(case, *overrides, **how) as started:
            return started.finish(expect)

    def resume(self, earlier, case, *overrides, **how):
        return self(case, *overrides, out=earlier.folder, flags=["--resume"], **how)
