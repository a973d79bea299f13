"""Recovers a cavity's initial field from noisy probes, with SciPy and a prior.

cases/noisy-recovery.par has the probes' readings and their misfit. The prior is added here: that
the field is smooth, by a penalty on its derivatives.
"""
import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

import nekadj

Array = NDArray[np.float64]
PRIOR_WEIGHT = 1e-3


def recover(case: nekadj.Case, prior_weight: float) -> Array:
    misfit = nekadj.ReducedFunctional(case, "initial")

    def with_prior(vector: Array) -> tuple[float, Array]:
        value, gradient = misfit(vector)
        slopes = case.differentiate(misfit.controls(vector)["initial"])
        roughness = case.integrate(slopes**2).sum() / 2
        by_field = case.differentiate(slopes, adjoint=True)
        return (value + prior_weight * roughness,
                gradient + prior_weight * misfit.slopes(initial=by_field))

    best = minimize(with_prior, misfit.start, jac=True, method="L-BFGS-B",
                    options={"maxiter": 60, "ftol": 0, "gtol": 0})
    return np.asarray(misfit.controls(best.x)["initial"])


def main() -> None:
    # L-BFGS-B's first trial has norm 1, which is a far stronger flow than the one that it finds.
    warnings.filterwarnings("ignore", "the CFL number", nekadj.RunWarning)
    path = nekadj.CASES / "noisy-recovery.par"
    with nekadj.Case(path, {"PARAMETERS.hidden": 1}) as twin:  # the run that the probes read
        truth = twin.initial
    with nekadj.Case(path, {"PARAMETERS.alpha": 0}) as case:  # with no prior of its own
        for prior_weight in (0, PRIOR_WEIGHT):
            error = recover(case, prior_weight) - truth
            share = np.sqrt(case.integrate(error**2).sum() / case.integrate(truth**2).sum())
            print(f"prior weight {prior_weight:g}: the field is {100 * share:.1f}% wrong")


if __name__ == "__main__":
    main()
