"""The continuous gradient against the discrete one."""
import numpy as np
import pytest


def distances(run, case, *overrides):
    """In L2 and along the initial field, both relative."""
    exact = run(case, "OBJECTIVE.type=energy", *overrides)
    found = run(case, "OBJECTIVE.type=energy", "ADJOINT.method=continuous", *overrides)
    gap, initial = found.gradient - exact.gradient, exact.field("/initial/velocity")
    result = (exact.norm(gap) / exact.norm(exact.gradient),
              abs(exact.dot(gap, initial) / exact.dot(exact.gradient, initial)))
    print(case, overrides, result)
    return result


def test_cavity(run):
    plain, along_initial = distances(run, "cavity2d.par")
    halved, _ = distances(run, "cavity2d.par", "GENERAL.dt=2.5e-3", "GENERAL.numSteps=400")
    assert plain < 1.5e-2
    assert along_initial < 1e-4
    assert plain / halved == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("stepping", [
    lambda scale: [f"GENERAL.dt={4e-3 * scale}"],
    lambda scale: ["GENERAL.dt=1", "GENERAL.variableDt=yes", f"GENERAL.targetCFL={0.2 * scale}"]],
    ids=["fixed", "variable"])
def test_converges_with_an_outflow(run, stepping):
    gaps = np.array([distances(run, "channel.par", "GENERAL.numSteps=", "GENERAL.endTime=0.5",
                               *stepping(scale))[0] for scale in (1, 0.5, 0.25)])
    assert np.all(gaps[:-1] / gaps[1:] > 1.7)


@pytest.mark.parametrize("method,ranks,bound", [("continuous", 1, 3e-3), ("discrete", 3, 1e-7)])
def test_pointwise_check_shows_no_lines_at_element_edges(run, method, ranks, bound):
    result = run("one-step.par", f"ADJOINT.method={method}", command="check", ranks=ranks,
                 flags=["--pointwise"])
    differences = result.field("/gradient/differences")
    assert len(differences) == 1296
    gap = result.gradient - differences
    assert result.norm(gap) / result.norm(differences) < bound

    # A gradient weighed by one element's mass would be off by a factor of two or four on edges.
    x, y, _ = result.field("/mesh/points").T
    inside = (np.minimum(x, y) > 0.1) & (np.maximum(x, y) < 0.9)
    on_edge = np.isclose(4 * x, np.round(4 * x)) | np.isclose(4 * y, np.round(4 * y))
    edges, interiors = (np.abs(gap[inside & where]).max() for where in (on_edge, ~on_edge))
    print(method, result.norm(gap) / result.norm(differences), edges, interiors)
    assert edges < max(1.5 * interiors, 1e-7 * np.abs(differences).max())
