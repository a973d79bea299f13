"""[OUTPUT] fields: the vorticity and Q, against exact fields."""
import h5py
import numpy as np
import pytest

from harness import at_step

BOTH = "OUTPUT.fields=vorticity, Q"
CASE = """
[GENERAL]
polynomialOrder = 11
dt = 1e-3
numSteps = 0
[MESH]
elements = {elements}
x = 0, 2
{map}
[VELOCITY]
viscosity = 0.1
density = 3
initial = {velocity}
[BOUNDARY]
{boundaries}
"""
MAPS = {2: "x + 0.1*sin(2*y), y + 0.1*x^2",
        3: "x + 0.1*sin(y + z), y + 0.1*x*z, z + 0.1*cos(x - y)"}


def write_case(folder, dimension, curved, velocity):
    path = folder / "exact.par"
    path.write_text(CASE.format(
        elements=", ".join("321"[:dimension]), velocity=velocity,
        map=f"map = {MAPS[dimension]}" if curved else "",
        boundaries="\n".join(f"{axis}{end} = velocity({velocity})" for axis in "xyz"[:dimension]
                             for end in ("min", "max"))))
    return path


@pytest.mark.parametrize("curved", [False, True])
def test_taylor_and_greens_vortex(run, tmp_path, curved):
    result = run(write_case(tmp_path, 2, curved, "sin(x)*cos(y), -cos(x)*sin(y)"), BOTH, ranks=3)
    x, y, zero = result.field("/mesh/points").T
    vorticity = np.transpose([zero, zero, 2 * np.sin(x) * np.sin(y)])
    q = (np.sin(x) * np.sin(y))**2 - (np.cos(x) * np.cos(y))**2
    assert abs(result.field("/final/vorticity") - vorticity).max() < 1e-9
    assert abs(result.field("/final/q") - q).max() < 1e-9


@pytest.mark.parametrize("curved", [False, True])
def test_a_field_with_nine_different_slopes(run, tmp_path, curved):
    waves = np.array([[0.3, 1.1, -0.7], [0.9, -0.5, 0.4], [-1.2, 0.6, 0.8]])
    velocity = ", ".join(f"sin({a}*x + {b}*y + {c}*z)" for a, b, c in waves)
    result = run(write_case(tmp_path, 3, curved, velocity), BOTH, ranks=3)
    gradient = np.cos(result.field("/mesh/points") @ waves.T)[:, :, None] * waves
    strain = (gradient + gradient.swapaxes(1, 2)) / 2
    spin = gradient - strain
    assert abs(result.field("/final/vorticity") - 2 * spin[:, [2, 0, 1], [1, 2, 0]]).max() < 1e-9
    assert abs(result.field("/final/q") - (spin**2 - strain**2).sum((1, 2)) / 2).max() < 1e-9


def test_each_frame_has_those_of_its_own_step(run):
    """The gradient's replays must not reach the final ones."""
    result = run("tiny.par", BOTH, "GENERAL.writeInterval=20")
    half = run("tiny.par", BOTH, "GENERAL.numSteps=20")
    for name in ("/final/vorticity", "/final/q"):
        assert np.array_equal(result.field(name, "fields00001.h5"), half.field(name))
        assert np.array_equal(result.field(name, "fields00002.h5"), result.field(name))
        assert not np.array_equal(result.field(name), half.field(name))


def test_a_resume_may_change_them(run):
    stopped = run("tiny.par", "OUTPUT.fields=vorticity", expect=75, **at_step(15))
    resumed = run.resume(stopped, "tiny.par", "OUTPUT.fields=q")
    with h5py.File(resumed.folder / "fields.h5") as fields:
        assert set(fields["final"]) == {"velocity", "pressure", "q"}


def test_an_unknown_one_is_refused(run):
    message = run("tiny.par", "OUTPUT.fields=q, lambda2", expect=2).stderr
    assert "lambda2" in message and "vorticity" in message
