"""The direct solver on 2D meshes that are no plain box."""
import pytest

from harness import at_step, checkpoint

QUICK = True
CURVED = ["MESH.map=x + 0.08*sin(pi*x)*sin(2*pi*y), y + 0.06*sin(pi*x)*(1 - y)",
          "GENERAL.numSteps=12"]
ITERATIVE = ["GENERAL.solver=iterative", "PRESSURE.residualTol=1e-12", "VELOCITY.residualTol=1e-12"]
STEPS = {"fixed": [], "variable": ["GENERAL.variableDt=yes", "GENERAL.targetCFL=0.3"]}


@pytest.mark.parametrize("steps,ranks", [("fixed", 1), ("variable", 5)])
def test_it_is_chosen_and_agrees_with_iterations(run, steps, ranks):
    keys = [*CURVED, *STEPS[steps]]
    direct = run("mixed2d.par", *keys, ranks=ranks)
    iterative = run("mixed2d.par", *keys, *ITERATIVE)
    assert direct.summary["solver"] == "direct"
    assert direct.summary["iterations"] == {"velocity": 0, "pressure": 0}
    assert direct.norm(direct.gradient - iterative.gradient) < 1e-10 * direct.norm(direct.gradient)


@pytest.mark.parametrize("steps", STEPS)
def test_a_replay_and_a_resume_have_the_same_bits(run, steps):
    keys = [*CURVED, *STEPS[steps]]
    whole = run("mixed2d.par", *keys, *checkpoint(strategy="all"), ranks=3)
    keys += checkpoint(snapshots=2, stride=5)
    left = run("mixed2d.par", *keys, expect=75, ranks=3, **at_step(7))
    resumed = run.resume(left, "mixed2d.par", *keys, ranks=3)
    assert resumed.gradient.tobytes() == whole.gradient.tobytes()
