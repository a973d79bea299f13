"""Errors against exact solutions."""
import numpy as np
import pytest


def kovasznay(x, y, t, drift=0.0):
    rate = 20 - np.sqrt(400 + 4 * np.pi**2)
    phase = 2 * np.pi * (y - drift * t)
    return (1 - np.exp(rate * x) * np.cos(phase),
            drift + rate * np.exp(rate * x) * np.sin(phase) / (2 * np.pi))


def eddy(x, y, t):
    x, y, decay = x - t, y - 0.3 * t, np.exp(-25 * 0.05 * t)
    return (1 + decay * (np.sin(3 * x) * np.cos(4 * y) - np.cos(5 * y)),
            0.3 - decay * (0.75 * np.cos(3 * x) * np.sin(4 * y) + np.sin(5 * x)))


def error(result, exact):
    x, y, _ = result.field("/mesh/points").T
    wanted = np.stack([*exact(x, y, result.summary["time"]), 0 * x], axis=1)
    return result.norm(result.field("/final/velocity") - wanted) / result.norm(wanted)


@pytest.mark.parametrize("dealiasing", ["yes", "no"])
@pytest.mark.parametrize("case,exact,orders,overrides", [
    ("kovasznay.par", kovasznay, (4, 6, 8, 10), ["GENERAL.dt=2e-4", "GENERAL.endTime=0.4"]),
    ("eddy.par", eddy, (8, 10, 12, 14), ["GENERAL.dt=1e-5", "GENERAL.endTime=0.01"])])
def test_error_falls_exponentially_with_the_order(run, case, exact, orders, overrides, dealiasing):
    errors = np.array([error(run(case, f"GENERAL.polynomialOrder={order}", *overrides,
                                 f"GENERAL.dealiasing={dealiasing}"), exact)
                       for order in orders])
    print(case, errors)
    # At an algebraic rate the gain from two more orders would dwindle.
    assert np.all(errors[:-1] / errors[1:] > 10)
    assert errors[-1] < 1e-5


# The first step is of first order, and its error of dt^2 stays: bdf3 converges at order 2.
@pytest.mark.parametrize("stepper,order", [("bdf1", 1), ("bdf2", 2), ("bdf3", 2)])
@pytest.mark.parametrize("variable", ["no", "yes"])
@pytest.mark.parametrize("case,exact,overrides", [
    ("kovasznay.par", lambda x, y, t: kovasznay(x, y, t, 1.0),
     ["PARAMETERS.drift=1", "GENERAL.polynomialOrder=12", "GENERAL.endTime=0.1"]),
    ("eddy.par", eddy, ["GENERAL.polynomialOrder=17"])])
def test_order_in_time(run, case, exact, overrides, variable, stepper, order):
    def step(scale):
        if variable == "no":
            return [f"GENERAL.dt={1e-3 * scale}"]
        return ["GENERAL.dt=1", "GENERAL.variableDt=yes", f"GENERAL.targetCFL={0.2 * scale}"]

    coarse, fine = (error(run(case, f"GENERAL.timeStepper={stepper}", *step(scale), *overrides),
                          exact) for scale in (0.5, 0.25))
    print(case, stepper, variable, coarse, np.log2(coarse / fine))
    assert np.log2(coarse / fine) > order - 0.1


def test_bdf3_is_of_third_order_when_the_start_is_gentle(run):
    # A force makes u = t^4 sin(y), v = t^4 exact, with nothing to get wrong in the first steps.
    overrides = ["VELOCITY.initial=", "GENERAL.polynomialOrder=10", "MESH.elements=1,4",
                 "GENERAL.endTime=1",
                 "VELOCITY.force=(4*t^3 + 0.05*t^4)*sin(y) + t^8*cos(y), 4*t^3"]
    coarse, fine = (error(run("eddy.par", f"GENERAL.dt={dt}", *overrides),
                          lambda x, y, t: (t**4 * np.sin(y), t**4 + 0 * y)) for dt in (0.01, 0.005))
    print("gentle", coarse, np.log2(coarse / fine))
    assert np.log2(coarse / fine) == pytest.approx(3, abs=0.1)
