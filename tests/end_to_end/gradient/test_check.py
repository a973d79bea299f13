"""The verdicts of `nekadj check`."""
import pytest

QUICK = True
ZEROED = {"command": "check", "program": "NEKADJ_SPOILED", "environment": {"SPOIL": "scale 0"}}

# A cavity that is its own mirror image if `a` is 0.
CAVITY = """
[GENERAL]
polynomialOrder = 4
dt = 0.005
numSteps = 5
[PARAMETERS]
a = 0
[MESH]
elements = 2, 2
[VELOCITY]
viscosity = 0.1
force = a*y, sin(pi*x)
[OBJECTIVE]
type = energy
[ADJOINT]
controls = a
"""
SIDE_FORCE = ["OBJECTIVE.type=force", "OBJECTIVE.boundary=ymin", "OBJECTIVE.direction=1, 0"]


def case(run, text):
    path = run.folder / "case.par"
    path.write_text(text)
    return path


def found(result, control):
    return result.summary["check"]["controls"][control]


def differences(result, control):
    return [row["differences"] for row in found(result, control)["directions"]]


@pytest.mark.parametrize("method,spoil", [
    ("discrete", "scale 1.00001"), ("discrete", "scale 0"), ("discrete", "node 1.1"),
    ("continuous", "scale 1.05"), ("continuous", "scale -1")])
def test_spoiled_gradient_exits_3(run, method, spoil):
    result = run("cavity2d.par", "GENERAL.numSteps=20", f"ADJOINT.method={method}",
                 command="check", program="NEKADJ_SPOILED", environment={"SPOIL": spoil}, expect=3)
    assert "FAILED" in result.stderr
    assert result.summary["check"]["verdict"] == "failed"


@pytest.mark.parametrize("method", ["discrete", "continuous"])
def test_unspoiled_gradient_passes(run, method):
    result = run("cavity2d.par", "GENERAL.numSteps=20", f"ADJOINT.method={method}",
                 command="check", program="NEKADJ_SPOILED", environment={"SPOIL": "scale 1"})
    assert "PASSED" in result.stdout
    assert ("from the discrete gradient" in result.stdout) == (method == "continuous")


def test_gradient_below_rounding_gets_no_verdict(run):
    result = run("cavity2d.par", "VELOCITY.viscosity=1", "GENERAL.numSteps=300",
                 "GENERAL.polynomialOrder=3", "GENERAL.timeStepper=bdf1", command="check", expect=1)
    assert "no verdict" in result.stderr


@pytest.mark.parametrize("name,control,right,ranks", [
    ("small-shift.par", "x0", 4.367e-12, 1), ("small-shift.par", "x0", 4.367e-12, 3),
    ("late-pulse.par", "tc", 2.486e-3, 1)])
def test_narrow_feature_is_not_leapt_over(run, name, control, right, ranks):
    result = run(name, command="check", ranks=ranks)
    assert differences(result, control) == pytest.approx([right], rel=2e-4, abs=0)
    assert "zero" not in result.stdout
    for factor in 0, 1.00001:
        run(name, ranks=ranks, expect=3, **{**ZEROED, "environment": {"SPOIL": f"scale {factor}"}})


@pytest.mark.parametrize("value,unit", [(1e-9, 1), (0, 1e9), (1e9, 1e9), (0, 1e-12)])
def test_differences_follow_the_unit_of_a_number(run, value, unit):
    def slope(value, unit):
        shift = f"((a - {value})/{unit})"
        result = run(case(run, CAVITY), f"PARAMETERS.a={value}",
                     f"VELOCITY.force=0, sin(pi*x)*(1 + {shift}*exp(-{shift}^2))", expect=3,
                     **ZEROED)
        return differences(result, "a")[0] * unit
    plain = slope(1, 1)
    assert slope(value, unit) == pytest.approx(plain, rel=1e-7, abs=0)
    # The energy is all but quadratic in so weak a force.
    assert plain == pytest.approx(2 * run(case(run, CAVITY)).summary["objective"], rel=1e-3)


def test_fields_and_taylor_remainders_are_free_of_units(run):
    def scaled(length, speed):
        result = run(
            case(run, CAVITY), f"MESH.x=0, {length}", f"MESH.y=0, {length}",
            f"GENERAL.dt={0.005 * length / speed}", f"VELOCITY.viscosity={0.1 * length * speed}",
            f"VELOCITY.force=0, {speed**2 / length}*sin(pi*x/{length})",
            f"BOUNDARY.ymax=velocity({speed}*sin(pi*x/{length})^2, 0)",
            "ADJOINT.controls=initial, force, boundary, viscosity", command="check")
        check = result.summary["check"]
        assert check["relative_error"] < 1e-7
        assert max(row["runs"] for row in check["controls"].values()) <= 30
        return [row["remainder"] / result.summary["objective"] for row in check["taylor"]]
    assert scaled(1e-6, 1e3) == pytest.approx(scaled(1, 1), rel=1e-2)
    assert scaled(1e6, 1e-9) == pytest.approx(scaled(1, 1), rel=1e-2)


@pytest.mark.parametrize("control,overrides", [
    ("a", ["VELOCITY.force=0*a, sin(pi*x)"]),
    ("a", []),
    ("a", ["VELOCITY.force=a*y, 0"]),
    ("a", ["MESH.map=x, y + 0.05*sin(pi*x)*sin(pi*y)"]),
    ("viscosity", SIDE_FORCE),
    ("initial", ["VELOCITY.force="]),
    ("force", ["GENERAL.numSteps=0"]),
], ids=["unused", "minimum", "minimum at rest", "iterative", "symmetry", "field", "unused field"])
def test_zero_derivative_passes_and_says_so(run, control, overrides):
    result = run(case(run, CAVITY), f"ADJOINT.controls={control}", *overrides, command="check")
    bound = found(result, control)["zero_within"]
    assert f"by {control}, both are zero to within {bound:.1e}" in result.stdout
    assert bound < 1e-12


def test_finished_check_says_again_that_both_are_zero(run):
    first = run(case(run, CAVITY), command="check")
    again = run.resume(first, case(run, CAVITY), command="check", ranks=3)
    assert "finished already" in again.stdout
    assert f"by a, both are zero to within {found(first, 'a')['zero_within']:.1e}" in again.stdout


def test_derivative_that_is_not_zero_is_not_called_so(run):
    result = run(case(run, CAVITY), "PARAMETERS.a=1e-6", expect=3, **ZEROED)
    assert "zero" not in result.stdout and "zero_within" not in found(result, "a")


def test_tiny_viscosity_is_differenced_on_one_side(run):
    result = run(case(run, CAVITY), "VELOCITY.viscosity=1e-20", "ADJOINT.controls=viscosity",
                 expect=3, **ZEROED)
    right = run(case(run, CAVITY), "VELOCITY.viscosity=1e-8", "ADJOINT.controls=viscosity")
    assert differences(result, "viscosity") == pytest.approx(
        [right.summary["gradient"]["viscosity"]], rel=1e-5)
    assert "to one side" in result.stdout


@pytest.mark.parametrize("flaw,factor", [("kink", "1 + max(a, 0)"),
                                         ("jump", "1 + (a > 0)*(a < 1e-12)")])
def test_no_derivative_gets_no_verdict(run, flaw, factor):
    result = run(case(run, CAVITY), f"VELOCITY.force=0, sin(pi*x)*({factor})", expect=1, **ZEROED)
    assert f"no verdict: the objective has a {flaw}" in result.stderr
    assert found(result, "a")["no_derivative"] == flaw


def test_case_without_an_objective_is_refused(run):
    assert "no [OBJECTIVE]" in run("channel.par", command="check", expect=2).stderr
