"""The verdicts of `nekadj check`."""
import pytest

QUICK = True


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


def test_case_without_an_objective_is_refused(run):
    assert "no [OBJECTIVE]" in run("channel.par", command="check", expect=2).stderr
