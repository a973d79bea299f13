"""The package gives what the program gives. This makes the program's results, and
lockstep_results.py compares with them."""
import pytest

from gradient.test_pairs import Study
from library.hosting import lockstep

STEADY = """[GENERAL]
polynomialOrder = 5
dt = 0.025
numSteps = 10
[PARAMETERS]
Re = 30
[MESH]
elements = 3, 3
[VELOCITY]
viscosity = 1/Re
[BOUNDARY]
ymax = velocity(4*x*(1 - x), 0)
[TEMPERATURE]
conductivity = 0.1
[TEMPERATURE_BOUNDARY]
xmin = value(y)
[OBJECTIVE]
type = dissipation
[ADJOINT]
controls = force, Re
[MODES]
count = 2
tolerance = 1e-6
"""


@pytest.mark.parametrize("ranks", [1, 3])
def test_results(run, tmp_path, ranks):
    def program(out, case, *overrides, **how):
        return run(case, *overrides, ranks=ranks, out=tmp_path / out, **how)

    program("cavity", "cavity.par", "GENERAL.numSteps=250")
    for name, curved in (("box", False), ("curved", True)):
        Study(tmp_path, 2, curved).path.rename(tmp_path / f"{name}.par")
        program(name, tmp_path / f"{name}.par", "OUTPUT.averageFrom=0", "OUTPUT.fields=vorticity")
    program("set", tmp_path / "curved.par", "PARAMETERS.a=0.3", "VELOCITY.viscosity=0.011",
            "SIGNAL_GUST.values=0.1,0.7,-0.3", "TEMPERATURE.conductivity=0.017")
    program("moved", tmp_path / "box.par", "PARAMETERS.top=1.1")
    program("started", "cavity.par", "GENERAL.numSteps=20",
            f"VELOCITY.initial=file({tmp_path}/cavity/fields.h5:/final/velocity)")

    case = tmp_path / "steady.par"
    case.write_text(STEADY)
    base = program("steady", case, "PARAMETERS.Re=40", command="steady")
    for command in ("eigen", "growth"):
        program(command, case, "PARAMETERS.Re=40", base.as_start, command=command)
    program("evolving", case, "MODES.baseFlow=evolving", "CHECKPOINT.stride=4", command="growth")
    lockstep(tmp_path, "lockstep_results.py", ranks)
