"""Runs nekadj's cases from Python, with arrays in and gradients out.

    import nekadj

    with nekadj.Case(nekadj.CASES / "cavity.par") as case:
        result = case.gradient(initial=0.9 * case.initial)
        print(result.objective, result.gradient["initial"])

`Case` runs a flow, `ReducedFunctional` hands one to SciPy's optimizers, and `load` reads what the
program has written.
"""
from pathlib import Path

from .case import Case
from .errors import Error, InputError, RunError, RunWarning
from .folder import Folder, load
from .measurements import read_probes
from .objectives import AtEnd, OverSteps
from .reduced import ReducedFunctional
from .results import Gradient, Growth, Run, Spectrum, Steady, Tangent

CASES = Path(__file__).parent / "cases"
"""The folder of the cases that come with nekadj."""

__all__ = ["CASES", "AtEnd", "Case", "Error", "Folder", "Gradient", "Growth", "InputError",
           "OverSteps", "ReducedFunctional", "Run", "RunError", "RunWarning", "Spectrum", "Steady",
           "Tangent", "load", "read_probes"]
