"""nekadj orbit, and the Floquet modes and growth about an evolving base."""
import numpy as np
import pytest

EVOLVING = "MODES.baseFlow=evolving"
FORCED = [
    "vortex.par", "BOUNDARY.ymax=velocity(16*x^2*(1 - x)^2*(1 + sin(2*pi*t/0.51)), 0)",
    "GENERAL.endTime=0.51"
]
SUBCYCLED = ["GENERAL.extrapolation=oifs", "GENERAL.subCyclingSteps=1"]


@pytest.mark.parametrize("rate,ranks", [(0.5, 1), (-0.5, 3)])
def test_a_cycle_stable_or_not_has_its_period_and_multipliers(run, rate, ranks):
    case = ["oscillator.par", f"PARAMETERS.rate={rate}"]
    orbit = run(*case, command="orbit", ranks=ranks)
    assert orbit.summary["steady"]["residual"] < 1e-10
    assert orbit.summary["period"] == pytest.approx(1, abs=1e-3)
    modes = run(*case, orbit.as_start, f"GENERAL.endTime={orbit.summary['period']!r}", EVOLVING,
                "MODES.count=2", command="eigen")
    assert modes.summary["horizon"] == pytest.approx(orbit.summary["period"], rel=1e-14)
    assert modes.summary["base_residual"] < 1e-3 and "not periodic" not in modes.stderr
    expected = sorted([1, np.exp(-2 * rate)], reverse=True)
    assert modes.values("multipliers") == pytest.approx(expected, rel=5e-3)
    assert modes.values("adjoint_multipliers") == pytest.approx(modes.values("multipliers"),
                                                                rel=1e-7)


@pytest.mark.parametrize(
    "more", [[], SUBCYCLED,
             ["GENERAL.filtering=explicit", "GENERAL.filterModes=2", "GENERAL.filterWeight=0.1"]])
def test_a_forced_flow_returns_after_the_given_period(run, more):
    orbit = run(*FORCED, *more, command="orbit")
    assert orbit.summary["period"] == 0.51 and orbit.summary["steps"] == 21
    assert orbit.table("history.csv")["time"][-1] == pytest.approx(0.51)
    again = run(*FORCED, *more, orbit.as_start, f"GENERAL.dt={0.51 / 21!r}")
    assert again.norm(again.field("/final/velocity") - orbit.field("/final/velocity")) < 1e-10


def test_a_forced_flow_keeps_the_mean_of_an_insulated_scalar(run):
    orbit = run(*FORCED, "TEMPERATURE.conductivity=0.05", "TEMPERATURE.initial=x",
                "TEMPERATURE.source=cos(pi*x)*sin(2*pi*t/0.51)", command="orbit")
    assert orbit.summary["steady"]["residual"] < 1e-10
    assert orbit.product(orbit.field("/final/temperature"), 1) == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(
    "case,code,cause",
    [([*FORCED, "GENERAL.endTime=0.6"], 2, "must be its period"),
     ([*FORCED, "GENERAL.variableDt=yes"], 2, "needs a fixed step"),
     (["vortex.par"], 1, "found a steady flow"),
     (["oscillator.par", "STEADY.iterations=1"], 1, "raise iterations in [STEADY]")])
def test_a_failure_names_its_cause(run, case, code, cause):
    result = run(*case, command="orbit", expect=code)
    assert cause in result.stderr
    assert code == 2 or result.field("/final/velocity").size and result.summary["period"] > 0


@pytest.mark.parametrize("more", [[], SUBCYCLED, ["MODES.spanwise=2"]])
def test_about_a_steady_flow_the_multipliers_are_exponentials(run, more):
    case = ["stream.par", "MODES.count=3", "GENERAL.endTime=2", "GENERAL.polynomialOrder=5", *more]
    frozen, evolving = (run(*case, *base, command="eigen") for base in ([], [EVOLVING]))
    expected = np.exp(2 * frozen.values())
    for key in ("multipliers", "adjoint_multipliers"):
        assert evolving.values(key) == pytest.approx(expected, abs=1e-7)
        assert frozen.values(key) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("more",
                         [[], SUBCYCLED, ["GENERAL.variableDt=yes", "GENERAL.targetCFL=0.2"]])
def test_growth_about_a_run_is_what_two_runs_give(run, more):
    case = [*FORCED, "GENERAL.endTime=0.5", *more]
    found = run(*case, EVOLVING, "CHECKPOINT.snapshots=3", "CHECKPOINT.stride=7", command="growth",
                ranks=1 if more else 3)
    file = found.folder / "fields.h5"
    ahead, behind = (run(
        *case, f"VELOCITY.initial=file({file}:/initial/velocity) {sign} "
        f"1e-6*file({file}:/modes/growth1/initial)") for sign in "+-")
    change = (ahead.field("/final/velocity") - behind.field("/final/velocity")) / 2e-6
    slack = 1e-2 if "GENERAL.variableDt=yes" in more else 1e-7  # its steps follow the disturbance
    assert found.norm(change - found.field("/modes/growth1/final")) < slack
    assert found.summary["residuals"][0] < 1e-8
    assert abs(found.summary["growth"] / run(*FORCED, command="growth").summary["growth"] -
               1) > 1e-2
    assert not (found.folder / "checkpoints").exists()


def test_a_base_that_does_not_return_is_warned_of(run):
    result = run("vortex.par", EVOLVING, "MODES.adjoint=no", command="eigen")
    assert "not periodic" in result.stderr and "adjoint_eigenvalues" not in result.summary
