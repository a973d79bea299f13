"""Seeded combinations of the flow's features, steppers, objectives and controls.

Each must pass `check`, and give the same bits under every checkpointing strategy and after a kill.
COMBINATIONS=200 in the environment draws more of them.
"""
import os
import random
import signal

import pytest

from harness import assert_exact_gradient, at_step, checkpoint

COUNT = int(os.environ.get("COMBINATIONS", 16))
STEPS = 9

# A channel along x, over 0 < x < 2, with a wall below and a moving lid above.
BASE = f"""
[GENERAL]
polynomialOrder = 3
dt = 0.02
numSteps = {STEPS}
[PARAMETERS]
push = 0.7
heat = 1.3
[MESH]
x = 0, 2
[VELOCITY]
viscosity = 0.02*push
density = 1.1
residualTol = 1e-13
[PRESSURE]
residualTol = 1e-14
[BOUNDARY]
xmin = periodic
xmax = periodic
"""

TEMPERATURE = [
    "TEMPERATURE.conductivity=0.03", "TEMPERATURE.rhoCp=heat", "TEMPERATURE.residualTol=1e-13",
    "TEMPERATURE.initial=y + 0.3*heat*sin(3*x)", "TEMPERATURE.source=heat*ux*temp + y*t",
    "TEMPERATURE_BOUNDARY.ymin=value(push*t)", "TEMPERATURE_BOUNDARY.ymax=convection(heat, x*t)"]
SCALAR = [
    "SCALAR01.diffusivity=0.01*heat", "SCALAR01.residualTol=1e-13", "SCALAR01.initial=cos(3*x)*y",
    "SCALAR01.source=-temp*scalar01", "SCALAR01_BOUNDARY.ymin=flux(heat*(1 + t))"]

CHOICES = {
    "dimension": [2, 3],
    "order": [1, 2, 3],
    "variable": ["no", "yes"],
    "shape": ["box", "curved", "slanted", "sector"],
    "scalars": [[], TEMPERATURE, TEMPERATURE + SCALAR],
    "force": ["none", "given", "of the state"],
    "filter": [[], ["GENERAL.filtering=hpfrt", "GENERAL.filterWeight=5", "GENERAL.filterModes=2"],
               ["GENERAL.filtering=explicit", "GENERAL.filterWeight=0.1", "GENERAL.filterModes=1"]],
    "flow rate": [False, True],
    "subcycling": [[], ["GENERAL.extrapolation=oifs", "GENERAL.targetCFL=2.5"]],
    "means": [[], ["OUTPUT.averageFrom=0.03", "OUTPUT.fields=vorticity, q"]],
    "objective": ["energy", "energyRatio", "dissipation", "tracking", "force"],
    "ranks": [1, 1, 3],
}

MAPS = {"curved": "x, y + 0.1*sin(pi*x)*(1 - y)",
        "slanted": "0.8*x - 0.6*y, 0.6*x + 0.8*y",
        "sector": "(2 - y)*cos(pi*x/4), (2 - y)*sin(pi*x/4)"}


def draw(index):
    """Each choice goes through all its values, in an order of its own, before it repeats one."""
    drawn = {}
    for name, values in CHOICES.items():
        order = list(range(len(values)))
        random.Random(f"{name} {index // len(values)}").shuffle(order)
        drawn[name] = values[order[index % len(values)]]
    return drawn


def describe_flow(drawn):
    def vector(first, second, third):
        return f"{first}, {second}" + (f", {third}" if drawn["dimension"] == 3 else "")

    shape, buoyancy = drawn["shape"], "heat*temp" if drawn["scalars"] else "heat*ux^2"
    keys = [f"MESH.elements={vector(3, 2, 1)}", f"GENERAL.timeStepper=bdf{drawn['order']}",
            f"GENERAL.variableDt={drawn['variable']}",
            "VELOCITY.initial=" + vector("y*(1 + 0.3*push*cos(pi*x))", "0.2*y*(1 - y)*sin(pi*x)",
                                         "0.3*y*z*(1 - z)"),
            *drawn["scalars"], *drawn["filter"], *drawn["subcycling"], *drawn["means"]]
    if shape != "box":
        keys += ["MESH.map=" + MAPS[shape] + (", z" if drawn["dimension"] == 3 else "")]
    lid = {"slanted": ("0.8*push", "0.6*push"), "sector": ("-y*push", "x*push")}
    keys += [f"BOUNDARY.ymax=velocity({vector(*lid.get(shape, ('push*(1 + t)', 0)), 0)})"]
    if shape == "slanted":
        keys += ["BOUNDARY.ymin=symmetry"]
    if drawn["force"] != "none":
        keys += ["VELOCITY.force=" + (vector("heat*y*cos(t)", "x*y", 0) if drawn["force"] == "given"
                                      else vector("-push*y*ux", buoyancy, "uy"))]
    if drawn["flow rate"] and shape in ("box", "curved"):
        keys += ["GENERAL.constFlowRate=x", "GENERAL.meanVelocity=0.8*push"]
    return keys


def describe_gradient(drawn, index):
    generator, kind = random.Random(index), drawn["objective"]
    keys = [f"OBJECTIVE.type={kind}"]
    of_temperature = drawn["scalars"] and kind != "force" and generator.random() < 0.5
    if of_temperature:
        keys += ["OBJECTIVE.field=temperature"]
    if kind == "tracking":
        keys += ["OBJECTIVE.target=" + ", ".join(
            ["push*y"] * (1 if of_temperature else drawn["dimension"]))]
    if kind == "force":
        keys += ["OBJECTIVE.boundary=ymax"]
    fields, numbers = ["initial", "force", "boundary"], ["viscosity", "push", "heat"]
    if drawn["scalars"]:
        fields, numbers = fields + ["initialTemperature", "source"], numbers + ["conductivity"]
    return keys + ["ADJOINT.controls=" + ", ".join([generator.choice(fields),
                                                    *generator.sample(numbers, 2)])]


@pytest.mark.parametrize("index", range(COUNT))
def test_combination(run, tmp_path, index):
    case, drawn = tmp_path / "case.par", draw(index)
    case.write_text(BASE)
    keys, ranks = describe_flow(drawn) + describe_gradient(drawn, index), drawn["ranks"]
    print(*keys, f"on {ranks}", sep="\n")

    assert_exact_gradient(run(case, *keys, command="check"))

    wanted = run(case, *keys, *checkpoint(strategy="all"), ranks=ranks).outcome
    strides = checkpoint(snapshots=3, stride=4, adjointInterval=2)
    strategies = [strides, checkpoint(strategy="online", snapshots=3),
                  checkpoint(strategy="offline", snapshots=3),
                  checkpoint(strategy="resilient", snapshots=4, maxDistance=3)]
    for strategy in strategies:
        assert run(case, *keys, *strategy, ranks=ranks).outcome == wanted, strategy

    killed = run(case, *keys, *strides, ranks=ranks, expect=None,
                 **at_step(STEPS - 2 + index % 6, signal.SIGKILL))
    assert killed.code != 0
    assert run.resume(killed, case, *keys, *strides, ranks=ranks).outcome == wanted
