"""Disturbances with a spanwise wavenumber, and the resolvent."""
import numpy as np
import pytest

# A shear layer that is heated from below, whose leading disturbances are in 3D. Half of a wave fits
# between two planes of symmetry.
PLANE = [
    "vortex.par", "MESH.elements=1, 2", "GENERAL.polynomialOrder=7", "MESH.x=0, 0.6",
    "BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic", "BOUNDARY.ymax=velocity(1, 0)",
    "MESH.map=x, y + 0.03*(1 - y)*cos(2*pi*x/0.6)", "VELOCITY.initial=y, 0",
    "VELOCITY.force=0, 8*temp", "VELOCITY.viscosity=0.04", "TEMPERATURE.conductivity=0.1",
    "TEMPERATURE.initial=1 - y", "TEMPERATURE_BOUNDARY.ymin=value(1)",
    "TEMPERATURE_BOUNDARY.ymax=value(0)", "MODES.frequencies=0.2", "MODES.tolerance=1e-5",
    "MODES.sensitivity=no", "MODES.adjoint=no", "GENERAL.dt=0.02", "GENERAL.endTime=1"
]
SOLID = [
    "MESH.elements=1, 2, 1", "MESH.z=0, 1", "BOUNDARY.zmin=symmetry", "BOUNDARY.zmax=symmetry",
    "MESH.map=x, y + 0.03*(1 - y)*cos(2*pi*x/0.6), z", "BOUNDARY.ymax=velocity(1, 0, 0)",
    "VELOCITY.initial=y, 0, 0", "VELOCITY.force=0, 8*temp, 0", "STEADY.steps=20"
]
FLAT = ["MESH.map="]


def test_the_largest_growth_of_streaks(run):
    result = run("poiseuille-growth.par", "VELOCITY.viscosity=-1000", "MODES.spanwise=2.044",
                 "MESH.elements=1, 3", "GENERAL.polynomialOrder=8", "GENERAL.dt=0.1",
                 "GENERAL.endTime=76", "MODES.tolerance=1e-4", command="growth")
    assert result.summary["growth"] == pytest.approx(196.17191, rel=1e-3)
    assert "spanwise wavenumber 2.044, wavelength 3.074" in result.stdout


def test_the_gains_of_the_channel(run):
    result = run("poiseuille-resolvent.par", "MODES.frequencies=0.3, 0.4", command="resolvent",
                 ranks=3)
    assert result.summary["gains"] == pytest.approx([40.792794, 49.823554], rel=1e-4)
    assert "CFL" not in result.stderr  # it takes no steps
    for number, gain in enumerate(result.summary["gains"], 1):
        assert result.norm(abs(result.mode(f"forcing{number}"))) == pytest.approx(1)
        assert result.norm(abs(result.mode(f"response{number}"))) == pytest.approx(gain)


@pytest.mark.parametrize("command,key,name,more", [("eigen", "multipliers", "direct1/real", []),
                                                   ("growth", "growths", "growth1/final", FLAT),
                                                   ("resolvent", "gains", "response1/real", FLAT)])
def test_it_agrees_with_the_same_waves_on_a_mesh_in_3d(run, command, key, name, more):
    plane = run(*PLANE, *more, "MODES.spanwise=pi", command=command, ranks=1 if more else 3)
    solid = run(*PLANE, *SOLID, *more, command=command)
    print(plane.summary[key], solid.summary[key])
    assert np.allclose(plane.summary[key], solid.summary[key], rtol=1e-4)
    flat, deep = plane.field(f"/modes/{name}"), solid.field(f"/modes/{name}")
    z = solid.field("/mesh/points")[:, 2]
    waves = np.stack([np.cos(np.pi * z), np.cos(np.pi * z), np.sin(np.pi * z)], axis=1)
    copies = np.repeat(flat.reshape(2, 1, -1, 3), 8, axis=1).reshape(-1, 3) * waves
    assert abs(solid.dot(copies,
                         deep)) == pytest.approx(solid.norm(copies) * solid.norm(deep), rel=1e-4)
    assert abs(flat[:, 2]).max() > 0.01


def test_a_response_is_what_its_force_drives(run):
    base = run("vortex.par", command="steady")
    found = run("vortex.par", base.as_start, "MODES.frequencies=2", command="resolvent")
    assert run("vortex.par", base.as_start, "MODES.frequencies=2", "GENERAL.solver=iterative",
               "MODES.tolerance=1e-4", "STEADY.steps=20",
               command="resolvent").summary["gains"] == pytest.approx(found.summary["gains"],
                                                                      rel=1e-5)
    # A run that starts on the response, under the force, is still on it a moment later.
    file, dt = found.folder / "fields.h5", 1e-4
    start, mode = f"file({file}:/initial/velocity)", f"file({file}:/modes/response1/real)"
    ahead, behind = (run(
        "vortex.par", f"GENERAL.dt={dt}", f"GENERAL.endTime={dt}",
        f"VELOCITY.initial={start} + {size}*{mode}",
        f"VELOCITY.force={size}*file({file}:/modes/forcing1/real)") for size in (1e-3, "(-1e-3)"))
    change = (ahead.field("/final/velocity") - behind.field("/final/velocity")) / 2e-3
    response = found.mode("response1")
    assert found.norm((change - response.real) / dt +
                      2 * response.imag) < 0.02 * found.norm(response.imag)


@pytest.mark.parametrize(
    "case,code,cause",
    [(["vortex.par", "MODES.frequencies="], 2, "missing key 'frequencies'"),
     (["vortex.par", "MODES.baseFlow=evolving"], 2, "baseFlow = frozen"),
     (["cavity3d.par", "MODES.frequencies=1", "MODES.spanwise=1"], 2, "this mesh is in 3D"),
     (["stream.par", "MODES.frequencies=1, 0"], 1, "at the frequency 0"),
     (["vortex.par", "MODES.subspace=4", "MODES.iterations=1", "MODES.tolerance=1e-14"
       ], 1, "raise iterations")])
def test_a_failure_names_its_cause(run, case, code, cause):
    result = run(*case, command="resolvent", expect=code)
    assert cause in result.stderr
    assert code == 2 or len(result.summary["gains"]) == 1 and result.mode("response1").size
