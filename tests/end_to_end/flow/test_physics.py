"""Known answers for heat, filters, a fixed flow rate and subcycling.

They are Nek5000's, but for the subcycled inflow, which is an independent implementation's.
THOROUGH=1 in the environment runs each on 1 to 4 ranks with both solvers, and adds the pipe.
"""
import os

import numpy as np
import pytest

from nek_formats import REFERENCE, needs_reference

THOROUGH = "THOROUGH" in os.environ
SETUPS = [(1, "direct"), (2, "iterative"), (3, "direct"), (4, "direct")]
if THOROUGH:
    SETUPS = [(ranks, solver) for ranks in (1, 2, 3, 4) for solver in ("direct", "iterative")]

HPFRT = "filtering=hpfrt filterWeight=10 filterModes=2"
EXPLICIT = "filtering=explicit filterWeight=0.05 filterCutoffRatio=0.65"
OIFS = "extrapolation=oifs targetCFL="

# A case, its keys, the final kinetic energy, and half the integral of the temperature's square.
ANSWERS = [
    ("heated.par", "", 1.945225842397e-02, 1.947479865288e-01),
    ("heated.par", "timeStepper=bdf2", 1.945241747726e-02, 1.947477536884e-01),
    ("heated.par", "timeStepper=bdf1", 1.941843959844e-02, 1.947480214745e-01),
    ("heated.par", HPFRT, 1.945224363965e-02, 1.947479761079e-01),
    ("heated.par", EXPLICIT, 1.945404938865e-02, 1.947487358527e-01),
    ("heated.par", f"BOUNDARY.ymax=wall timeStepper=bdf2 dt=0.02 numSteps=50 {OIFS}2",
     4.200640952051e-03, 1.962750293390e-01),
    ("heated.par", f"BOUNDARY.ymax=wall dt=0.04 numSteps=25 {OIFS}3.5",
     4.184181472083e-03, 1.962870958780e-01),
    ("driven.par", "", 3.688885448492, None),
    ("driven.par", "timeStepper=bdf3", 3.688884984978, None),
    ("driven.par", HPFRT, 3.688763115452, None),
    ("driven.par", EXPLICIT, 3.688404314258, None),
    ("driven.par", f"{HPFRT} dt=0.1 numSteps=20 {OIFS}3.5", 3.705829031328, None),
    ("channel.par", f"timeStepper=bdf2 dt=0.05 numSteps=20 {OIFS}3.5", 1.270683641871, None),
]


def overrides(keys, tolerance, sections=("VELOCITY", "PRESSURE")):
    """A key that names no section is in [GENERAL]."""
    return [*(key if "." in key.split("=")[0] else "GENERAL." + key for key in keys.split()),
            *(f"{section}.residualTol={tolerance}" for section in sections)]


@pytest.mark.parametrize("ranks,solver", SETUPS)
@pytest.mark.parametrize("case,keys,energy,square", ANSWERS)
def test_a_box(run, case, keys, energy, square, ranks, solver):
    sections = ["VELOCITY", "PRESSURE"] + ["TEMPERATURE"] * (square is not None)
    result = run(case, *overrides(f"{keys} solver={solver}", 1e-13, sections), ranks=ranks)
    assert result.summary["kinetic_energy"] == pytest.approx(energy, rel=1e-10, abs=0)
    if square is not None:
        found = np.sum(result.field("/mesh/mass") * result.field("/final/temperature")**2) / 2
        assert found == pytest.approx(square, rel=1e-10, abs=0)


@needs_reference
@pytest.mark.skipif(not THOROUGH, reason="it takes minutes; set THOROUGH=1")
@pytest.mark.parametrize("keys,energy,tolerance", [
    ("", 1.84686333, 1e-7), (f"dt=0.04 numSteps=12 {OIFS}3.8", 1.8591936, 1e-6)])
def test_a_pipe(run, keys, energy, tolerance):
    found = run(REFERENCE / "pipe.par", *overrides(keys, 1e-11), ranks=2).summary["kinetic_energy"]
    print(f"error {found / energy - 1:.1e}")
    assert found == pytest.approx(energy, rel=tolerance, abs=0)
