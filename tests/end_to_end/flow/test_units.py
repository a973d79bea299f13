"""The same flow in any units of length and time, at the default tolerances."""
import math

import numpy as np
import pytest

from commands.test_profile import read_tau
from nek_formats import box

EXTREMES = [(1e-6, 1e-9), (1e-6, 1e3), (1e6, 1e-9), (1e6, 1e3)]
NO_ADJOINT = ["OBJECTIVE.type=", "ADJOINT.controls="]
SOLID = [
    "GENERAL.numSteps=4", "MESH.elements=3,2,2", "MESH.z=0,L",
    "MESH.map=x + 0.05*L*sin(pi*x/L)*sin(2*pi*z/L), y + 0.06*sin(x/L)*(L - y), z + 0.1*x*y/L",
    "VELOCITY.initial=U*y/L*(2 - y/L), 0, 0.2*U*x*y/L^2*cos(2*pi*z/L)",
    "VELOCITY.force=0, 0.2*U^2/L*x/L, 0.1*U^2/L*sin(2*pi*z/L)",
    "BOUNDARY.xmin=velocity(U*y/L*(2 - y/L), 0, 0)", "BOUNDARY.zmin=periodic",
    "BOUNDARY.zmax=periodic", "OUTPUT.probes=(0.4*L, 0.3*L, 0.6*L)"]
FLOWS = {
    "outflow": [],
    "closed": ["BOUNDARY.xmin=wall", "BOUNDARY.xmax=wall",
               "BOUNDARY.ymax=velocity(U*sin(pi*x/(2*L))^2, 0)"],
    "3D": SOLID,
    "from rest": ["GENERAL.timeStepper=bdf2", "VELOCITY.initial=", "BOUNDARY.xmin=velocity(0, 0)"],
    "creeping": ["PARAMETERS.Re=1e-3"],
    "multigrid": ["MESH.elements=2,60", "GENERAL.polynomialOrder=3", "GENERAL.dt=1e-3*L/U",
                  "GENERAL.numSteps=3"],
    "direct": ["MESH.map="]}


def units(length, speed):
    return [f"PARAMETERS.L={length}", f"PARAMETERS.U={speed}"]


def gap(found, wanted):
    return np.abs(found - wanted).max() / np.abs(wanted).max()


def iterations(result):
    """The means over both sweeps, of a profiled run."""
    events = read_tau(result.folder / "profile.0.0.0")[1]
    return [events.get(f"{name} iterations", [0] * 4)[3] for name in ("velocity", "pressure")]


def without_units(result, length, speed, dimension):
    energy = speed**2 * length**dimension
    return {
        "objective": result.summary["objective"] / energy,
        "viscosity": result.summary["gradient"]["viscosity"] * speed * length / energy,
        "initial": result.gradient / speed,
        "force": result.field("/gradient/force") / length,
        "boundary": result.field("/gradient/boundary") / (speed * length),
        "probe": result.table("history.csv")["probe1_u"] / speed}


def assert_same_in_any_units(run_in, dimension, scales=EXTREMES):
    plain = run_in(1, 1)
    wanted = without_units(plain, 1, 1, dimension)
    for scale in scales:
        result = run_in(*scale)
        gaps = {name: gap(found, wanted[name])
                for name, found in without_units(result, *scale, dimension).items()}
        print(scale, f"{max(gaps.values()):.1e}", iterations(result), iterations(plain))
        assert all(value < 1e-6 for value in gaps.values()), gaps
        assert iterations(result) == pytest.approx(iterations(plain), rel=0.05)
        assert result.stderr.count("warning") == plain.stderr.count("warning")


@pytest.mark.parametrize("flow,method", [(flow, "discrete") for flow in FLOWS] +
                         [(flow, "continuous") for flow in ("outflow", "closed", "3D")])
def test_objective_and_gradients_only_scale(run, flow, method):
    def run_in(*scale):
        return run("units-curved.par", *FLOWS[flow], f"ADJOINT.method={method}", *units(*scale),
                   flags=["--profile"])
    assert_same_in_any_units(run_in, 3 if flow == "3D" else 2)


def test_mesh_file_is_joined_and_solved_in_any_units(run, tmp_path):
    def run_in(length, speed):
        def place(x, y):
            return length * np.array([2 * x + 0.1 * y, y + 0.06 * math.sin(2 * math.pi * x)])
        mesh = tmp_path / "wavy.re2"
        mesh.write_bytes(box((3, 3), ["P", "P", "W", "v"], place, seed=1).to_bytes())
        return run("units-curved.par", f"MESH.file={mesh}", *units(length, speed),
                   *[f"MESH.{key}=" for key in ("elements", "x", "y", "map")],
                   *[f"BOUNDARY.{key}=" for key in ("xmin", "xmax", "ymax")],
                   "BOUNDARY.v=velocity(U, 0)", flags=["--profile"], ranks=3)
    assert_same_in_any_units(run_in, 2, EXTREMES[1:3])


@pytest.mark.parametrize("overrides", [
    units(1e4, 1e-8), ["PARAMETERS.Re=1e-9", *units(1e-6, 1e3)],
    ["PARAMETERS.Re=1e-9", "GENERAL.timeStepper=bdf1"],
    ["PARAMETERS.Re=1e-9", "GENERAL.timeStepper=bdf3"]])
def test_slow_and_creeping_cavities_agree_with_the_direct_solver(run, overrides):
    direct, iterative = (run("units.par", *overrides, f"GENERAL.solver={solver}")
                         for solver in ("direct", "iterative"))
    assert gap(iterative.summary["objective"], direct.summary["objective"]) < 1e-8
    assert gap(iterative.gradient, direct.gradient) < 1e-7


@pytest.mark.parametrize("overrides,bound", [
    (["PARAMETERS.Re=0.1"], 1e-30), (["PARAMETERS.Re=1", "BOUNDARY.xmax=outflow"], 1e-130)])
def test_adjoint_may_decay_to_nothing(run, overrides, bound):
    result = run("units.par", *overrides, "GENERAL.numSteps=1500", "GENERAL.polynomialOrder=3",
                 "MESH.elements=2,2", "ADJOINT.controls=initial")
    assert np.abs(result.gradient).max() < bound


def test_flow_may_decay_to_nothing(run):
    result = run("units.par", *NO_ADJOINT, "PARAMETERS.Re=1", "PARAMETERS.a=0",
                 "VELOCITY.initial=y, x", "BOUNDARY.xmax=outflow", "GENERAL.numSteps=1000",
                 "GENERAL.polynomialOrder=3", "MESH.elements=2,2")
    assert result.summary["kinetic_energy"] < 1e-260


@pytest.mark.parametrize("solver", ["direct", "iterative"])
@pytest.mark.parametrize("command,keys", [("growth", ["growths"]),
                                          ("eigen", ["eigenvalues", "adjoint_eigenvalues"])])
def test_modes_only_scale(run, command, keys, solver):
    def find(length, speed):
        summary = run(
            "units.par", *NO_ADJOINT, *units(length, speed), f"GENERAL.solver={solver}",
            "GENERAL.polynomialOrder=4", "MESH.elements=3,1", "GENERAL.dt=0.04*L/U",
            "GENERAL.numSteps=20", "PARAMETERS.Re=20", "MODES.subspace=6", "MODES.tolerance=1e-4",
            "VELOCITY.initial=U*sin(pi*x/L)^2*sin(2*pi*y/L), -U*sin(2*pi*x/L)*sin(pi*y/L)^2",
            command=command).summary
        time = length / speed if command == "eigen" else 1
        return np.array([summary[key] for key in keys]) * time, summary["applications"]
    wanted, applications = find(1, 1)
    for scale in EXTREMES[1:3]:
        found, taken = find(*scale)
        print(scale, gap(found, wanted))
        assert gap(found, wanted) < 1e-9 and taken == applications
