"""VTK's readers, which are ParaView's, find in our files what HDF5 does.

NEKADJ_VTK_PYTHON names the Python that has VTK, which must then read XDMF. Without that variable
the tests are skipped unless this Python has their readers.
"""
import os
import subprocess
import sys

import numpy as np
import pytest

from harness import HERE

PYTHON = os.environ.get("NEKADJ_VTK_PYTHON", sys.executable)
SHORT = ["GENERAL.stopAt=numSteps", "GENERAL.numSteps=4", "GENERAL.writeInterval=2",
         "OBJECTIVE.type=energy", "VELOCITY.density=2", "OUTPUT.fields=vorticity, q",
         "OUTPUT.averageFrom=0"]


def lacks(module, reader):
    return subprocess.run([PYTHON, "-c", f"from vtkmodules.{module} import {reader}"],
                          capture_output=True).returncode != 0


def read_with_vtk(folder, *names):
    subprocess.run([PYTHON, HERE / "read_with_vtk.py", *names],
                   cwd=folder, check=True, timeout=120)
    return [np.load(folder / f"{name}.npz") for name in names]


def assert_finds(found, result, names, precision):
    """Linear cells between the nodes fall a little short of the curved volume."""
    assert found["size"] == pytest.approx(result.field("/mesh/mass").sum(), rel=1e-2)
    for name, dataset in {"points": "/mesh/points", **names}.items():
        expected = result.field(dataset)
        np.testing.assert_allclose(found[name], expected, rtol=0,
                                   atol=precision * abs(expected).max())


@pytest.mark.skipif("NEKADJ_VTK_PYTHON" not in os.environ and lacks("vtkIOXdmf2", "vtkXdmfReader"),
                    reason="no VTK that reads XDMF, as that of Debian's python3-paraview does")
@pytest.mark.parametrize("case", ["cylinder.par", "pipe.par"])
def test_xdmf(run, case):
    result = run(case, *SHORT, ranks=3)
    final, series = read_with_vtk(result.folder, "fields.xdmf", "series.xdmf")
    flow = {"final_velocity": "/final/velocity", "final_pressure": "/final/pressure",
            "final_vorticity": "/final/vorticity", "final_q": "/final/q"}
    assert_finds(final, result, {**flow, "gradient_initial": "/gradient/initial",
                                 "mean_velocity": "/mean/velocity"}, 0)
    assert np.array_equal(final["mean_stresses"],
                          result.field("/mean/stresses")[:, [0, 3, 4, 3, 1, 5, 4, 5, 2]])
    assert_finds(series, result, flow, 0)
    assert series["times"] == pytest.approx(result.table("history.csv")["time"][[2, 4]])


@pytest.mark.skipif(lacks("vtkIOParallel", "vtkNek5000Reader"),
                    reason="no VTK that reads Nek5000's files; Debian 12's is too old")
@pytest.mark.parametrize("name", ["cylinder", "pipe"])
def test_nek5000(run, name):
    """VTK reads these in single precision."""
    result = run(f"{name}.par", *SHORT, "OUTPUT.format=both", ranks=3)
    flow, gradient, q = read_with_vtk(result.folder, *(
        f"{name}{suffix}.nek5000" for suffix in ("", "_gradient_initial", "_final_q")))
    assert_finds(q, result, {"Temperature": "/final/q"}, 1e-7)
    assert_finds(flow, result, {"Velocity": "/final/velocity", "Pressure": "/final/pressure"}, 1e-7)
    assert_finds(gradient, result, {"Velocity": "/gradient/initial"}, 1e-7)
    assert flow["times"] == pytest.approx(result.table("history.csv")["time"][[2, 4]])
