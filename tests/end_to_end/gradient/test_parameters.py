"""Derivatives by parameters are those of the expressions themselves, at any scale."""
import resource

import pytest

TRACKING = ["OBJECTIVE.type=tracking", "OBJECTIVE.target=0, 0"]


def slope(result, name):
    return result.summary["gradient"]["parameters"][name]


def difference(run, case, name, value, step, *overrides):
    ahead, behind = (run(case, *overrides, f"PARAMETERS.{name}={value + side * step!r}")
                     .summary["objective"] for side in (1, -1))
    return (ahead - behind) / (2 * step)


@pytest.mark.parametrize("case, name, right, digits", [
    ("switch.par", "a", 0.0093051, 1e-5),
    ("small-shift.par", "x0", 4.367e-12, 2e-4),
    ("late-pulse.par", "tc", 2.486e-3, 2e-4)])
def test_known_derivative(run, case, name, right, digits):
    result = run(case, ranks=3 if case == "switch.par" else 1)
    assert slope(result, name) == pytest.approx(right, rel=digits, abs=0)
    assert result.stderr == ""


def test_both_adjoints_meet_a_switch_when_the_flow_does(run):
    """Eleven steps reach t = 0.11 as a product, and a little less as a sum."""
    def continuous(instant):
        return slope(run("switch.par", "ADJOINT.method=continuous",
                         f"BOUNDARY.ymax=velocity(t < {instant} ? a : 0, 0)"), "a")
    assert continuous(0.1) == continuous(0.095)


def test_narrow_spot_in_a_weight(run):
    keys = ["PARAMETERS.L=1e-3", "VELOCITY.force=0, sin(pi*x/L)*x/L^2",
            "OBJECTIVE.weight=exp(-((x - L/4 - x0)^2 + (y - L/2)^2)/(0.01*L)^2)"]
    found = slope(run("small-shift.par", *keys), "x0")
    assert found != 0
    assert found == pytest.approx(difference(run, "small-shift.par", "x0", 0, 1e-10, *keys),
                                  rel=1e-6, abs=0)


def test_power_law_profile_reaches_its_wall(run):
    result = run("switch.par", "MESH.y=0, 0.3", "VELOCITY.initial=a*((0.3-y)/0.1)^(1/7), 0",
                 "GENERAL.numSteps=1")
    assert result.field("/initial/velocity")[:, 0].max() == pytest.approx(3 ** (1 / 7), rel=1e-15)


def test_switch_that_a_control_moves_is_held_in_place_with_a_warning(run):
    result = run("switch.par", "PARAMETERS.c=a/10", "BOUNDARY.ymax=velocity(t<c ? a : 0, 0)")
    assert "ymax: where '<' switches depends on a control" in result.stderr
    assert slope(result, "a") == slope(run("switch.par"), "a")


def test_kink_gives_the_mean_slope_with_a_warning(run):
    def lid(speed, **how):
        return run("switch.par", f"BOUNDARY.ymax=velocity({speed}, 0)", **how)
    kinked, smooth = lid("x > 0.9 ? max(a, 1) : 1", ranks=3), lid("x > 0.9 ? a : 1")
    assert kinked.stderr.count("ymax: it has a kink") == 1
    assert slope(kinked, "a") == pytest.approx(slope(smooth, "a") / 2, rel=1e-10)
    assert lid("max(a, 0)").stderr == ""


def test_window_that_ends_with_the_run_is_a_kink(run):
    keys = TRACKING + ["OBJECTIVE.window=0.02, c", "ADJOINT.controls=c"]
    result = run("switch.par", *keys, "PARAMETERS.c=0.12")
    assert "window's end, which lies on the run's" in result.stderr
    assert slope(result, "c") == pytest.approx(result.summary["kinetic_energy"] / 2, rel=1e-12)


@pytest.mark.parametrize("end", [0.05, 0.0537])
def test_window_end_gives_the_integrand_there(run, end):
    keys = TRACKING + ["OBJECTIVE.window=c/2, c", "ADJOINT.controls=c"]
    result = run("switch.par", *keys, f"PARAMETERS.c={end}")
    assert slope(result, "c") == pytest.approx(
        difference(run, "switch.par", "c", end, 1e-8, *keys), rel=1e-6)


def test_infinite_derivative_is_an_error(run):
    result = run("switch.par", "PARAMETERS.speed=1 + sqrt(a - 1)",
                 "BOUNDARY.ymax=velocity(speed, 0)", expect=1, ranks=3)
    assert "ymax: it has no finite derivative by the control 'a'" in result.stderr


def test_optimum_tells_the_sides_of_a_plate_apart(run):
    best = run("plate.par", command="optimize")
    for ranks in 1, 3:  # only a rank that holds both sides could confuse them
        again = run(best.folder / "optimum.par", ranks=ranks)
        assert again.summary["objective"] == pytest.approx(best.summary["objective"], rel=1e-12)


def test_long_chain_of_parameters_takes_little_memory(run, tmp_path):
    count = 20000

    def peak():
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    plain = run("switch.par")
    before = peak()
    chain = "".join(f"p{i} = p{i + 1}\n" for i in range(count)) + f"p{count} = 1\n"
    controls = ",".join(f"p{i}" for i in range(count))
    case = tmp_path / "chain.par"
    case.write_text((plain.folder / "case.par").read_text()
                    .replace("a = 1\n", "a = p0\n" + chain)
                    .replace("controls = a", f"controls = {controls}"))
    result = run(case)
    assert slope(result, f"p{count - 1}") == slope(plain, "a")
    assert peak() - before < 400e6
