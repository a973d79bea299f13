"""Starts Python programs that use the package, on some ranks."""
import os
import subprocess
import sys
import tempfile

from harness import HERE, MPI_FILES

ROOT = HERE.parent.parent


def python(folder, *words, ranks=1, **environment):
    """Returns what it printed. It must succeed, and say nothing on standard error."""
    launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks > 1 else []
    own = {"OMPI_MCA_orte_tmpdir_base": tempfile.mkdtemp(dir=MPI_FILES.name)}
    done = subprocess.run([*launcher, sys.executable, *map(str, words)], cwd=folder, text=True,
                          capture_output=True, timeout=240,
                          env={**os.environ, **own, **environment})
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout


def lockstep(folder, name, ranks):
    """Runs the tests of a file on every rank at once. They find the folder as their own."""
    return python(folder, "-m", "mpi4py", "-m", "pytest", "-qx", "--tb=short",
                  "-p", "no:cacheprovider", "--noconftest", "--color=no", "-W", "error",
                  HERE / "library" / name, ranks=ranks)
