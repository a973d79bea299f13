"""Every objective by every control."""
import numpy as np
import pytest
from scipy.integrate import trapezoid

BENT = [
    "MESH.map=x + 0.08*sin(pi*x/2)*sin(2*pi*y), y + 0.06*sin(pi*x)*sin(pi*y)",
    "PRESSURE.residualTol=1e-11"
]
OBJECTIVES = {
    "energy": ["type=energy", "weight=1 + inflow*x"],
    "energyRatio": ["type=energyRatio"],
    "dissipation": ["type=dissipation", "weight=1 + x*sin(pulse*t)", "window=0.05, 0.41*pulse"],
    "tracking": ["type=tracking", "target=inflow*y*cos(t), 0.1"],
    "force": ["type=force", "boundary=ymin", "direction=1, pulse", "window=0.08, 1"],
    "probes": ["type=tracking"]
}


def objective(run, name):
    overrides = ["OBJECTIVE." + text for text in OBJECTIVES[name]]
    if name == "probes":
        earlier = run("controls.par", "PARAMETERS.inflow=0.8", "GENERAL.dt=0.025")
        overrides.append(f"OBJECTIVE.target={earlier.folder / 'history.csv'}")
    return overrides


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("mesh", [[], BENT], ids=["box", "curved"])
@pytest.mark.parametrize("name", OBJECTIVES)
def test_discrete_matches_differences(run, name, mesh, ranks):
    # Ranks that share a core are slow to iterate together.
    few = ["GENERAL.numSteps=5"] if mesh and ranks > 1 else []
    check = run("controls.par", *objective(run, name), *mesh, *few, command="check",
                ranks=ranks).summary["check"]
    print(name, check["relative_error"], check["dot_product"])
    assert len(check["controls"]) == 9
    assert max(row["relative_error"] for row in check["controls"].values()) < 1e-6
    assert check["dot_product"] < (1e-8 if mesh else 1e-12)


@pytest.mark.parametrize(
    "overrides",
    [["GENERAL.variableDt=yes", "GENERAL.targetCFL=0.15"], ["GENERAL.timeStepper=bdf1"],
     [
         "BOUNDARY.xmax=wall", "BOUNDARY.xmin=velocity(0, inflow*y*(1-y))",
         "VELOCITY.force=pulse*y, 0"
     ]], ids=["variable", "bdf1", "closed and steady"])
def test_other_schemes(run, overrides):
    check = run("controls.par", *objective(run, "force"), *overrides,
                command="check").summary["check"]
    assert check["relative_error"] < 1e-6 and check["dot_product"] < 1e-12


def test_in_three_dimensions(run):
    check = run("mixed3d.par", "GENERAL.numSteps=5", "OBJECTIVE.type=force",
                "OBJECTIVE.boundary=ymin", "OBJECTIVE.direction=1,1,1",
                "ADJOINT.controls=force,boundary,viscosity", command="check").summary["check"]
    assert check["relative_error"] < 1e-6 and check["dot_product"] < 1e-12


def test_known_derivatives(run):
    gradient = run("cavity2d.par", "ADJOINT.controls=viscosity, LIDSPEED, swirl",
                   ranks=3).summary["gradient"]
    assert gradient["viscosity"] == pytest.approx(-1.41569216, rel=1e-7)
    assert gradient["parameters"] == pytest.approx(
        {
            "lidSpeed": 1.72872834e-02,
            "swirl": 5.27498782e-02
        }, rel=1e-7)


def test_tiny_parameter_on_top_of_a_large_field(run):
    found = [
        run("controls.par", "OBJECTIVE.type=energy", "ADJOINT.controls=tiny",
            f"PARAMETERS.tiny={value}").summary["gradient"]["parameters"]["tiny"]
        for value in (1e-9, 0)
    ]
    assert found[0] == pytest.approx(found[1], rel=1e-5)


def derivatives(result):
    gradient = result.summary["gradient"]
    return {
        **{name: result.field(f"/gradient/{name}")
           for name in ("initial", "force", "boundary")}, "viscosity": gradient["viscosity"],
        **gradient["parameters"]
    }


@pytest.mark.parametrize("name", OBJECTIVES)
def test_continuous_converges_to_discrete(run, name):
    overrides = objective(run, name)

    def gaps(steps):
        exact, found = (derivatives(
            run("controls.par", *overrides, f"GENERAL.dt={0.24 / steps}",
                f"GENERAL.numSteps={steps}", f"ADJOINT.method={method}"))
                        for method in ("discrete", "continuous"))
        return {
            key: np.linalg.norm(found[key] - exact[key]) / np.linalg.norm(exact[key])
            for key in exact
        }

    coarse, fine = gaps(240), gaps(960)
    print(name, {key: f"{coarse[key]:.1e} {fine[key]:.1e}" for key in fine})
    assert all(fine[key] < max(coarse[key] / 3, 1e-4) for key in fine)


@pytest.mark.parametrize("method", ["discrete", "continuous"])
def test_same_bits_from_any_strategy(run, method):
    overrides = [*objective(run, "dissipation"), f"ADJOINT.method={method}"]
    wanted, found = (derivatives(run("controls.par", *overrides, *keys, ranks=3))
                     for keys in (["CHECKPOINT.strategy=all"],
                                  ["CHECKPOINT.stride=5", "CHECKPOINT.snapshots=2"]))
    assert all(np.array_equal(found[key], wanted[key]) for key in wanted)


def test_only_the_viscosity_grows_the_tape(run):
    plain, others, viscous = (run(
        "controls.par", "OBJECTIVE.type=dissipation",
        f"ADJOINT.controls={controls}").summary["checkpoint"]["tape_bytes"]
                              for controls in ("initial", "force,boundary,pulse", "Re"))
    assert plain == others < viscous


def test_values_of_the_time_integrals(run):
    # The shear u = y stays as it is, with nu |grad u|^2 = 0.1 and a stress of 0.2 on each wall.
    couette = [
        "VELOCITY.initial=y, 0", "VELOCITY.viscosity=0.2", "VELOCITY.density=2",
        "BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic", "BOUNDARY.ymax=velocity(1, 0)",
        "GENERAL.numSteps=20", "OUTPUT.forces=ymin, ymax", "OUTPUT.probes=(0.3, 0.7)"
    ]

    def value(*keys):
        return run("cavity2d.par", *couette, *("OBJECTIVE." + key for key in keys))

    assert value("type=dissipation", "weight=3*y^2",
                 "window=0.012, 0.07").summary["objective"] == pytest.approx(
                     0.1 * 0.058, rel=1e-12)
    assert value("type=tracking", "target=y, 2",
                 "weight=t").summary["objective"] == pytest.approx(0.1**2, rel=1e-12)
    result = value("type=force", "boundary=ymin", "direction=-3, 0")
    assert result.summary["objective"] == pytest.approx(-0.2, rel=1e-11)
    last = result.table("history.csv")[-1]
    assert last.dtype.names[5:] == ("probe1_u", "probe1_v", "probe1_p", "force_ymin_x",
                                    "force_ymin_y", "force_ymax_x", "force_ymax_y")
    assert list(last)[5:] == pytest.approx([0.7, 0, 0, 0.2, 0, -0.2, 0], abs=1e-11)


@pytest.mark.parametrize(
    "overrides,cause",
    [(["ADJOINT.controls=puls"], "did you mean 'pulse'"),
     (["ADJOINT.controls=force, FORCE"], "listed twice"),
     (["GENERAL.dt=twice/1000"], "'pulse' cannot be a control: [GENERAL] dt uses it"),
     (["OBJECTIVE.window=0, 1"], "no meaning for type = energy"),
     (["OBJECTIVE.type=tracking"], "target"),
     (["OBJECTIVE.type=dissipation", "OBJECTIVE.window=5, 6"], "is empty"),
     (["OBJECTIVE.type=force", "OBJECTIVE.boundary=ymin", "ADJOINT.method=continuous"
       ], "no sound form for the objective 'force' by 'initial'"),
     (["OUTPUT.probes=(1, 0.5), (2.1, 0.5)"], "probe 2: the point (2.1, 0.5) is outside")])
def test_refusals(run, overrides, cause):
    assert cause in run("controls.par", "OBJECTIVE.type=energy", *overrides, expect=2).stderr


@pytest.mark.parametrize("text,cause",
                         [("time,probe1_u,probe1_v\n0,1,1\n1,1,1\n", "has 1 probes"),
                          ("time;probe1_u\n", "target.csv:1: expected the columns"),
                          ("{header}0,1,1,1,1\n0.1,1,1,1,1\n", "is needed from 0 to 0.24"),
                          ("{header}0,1,1,1,1\n1,1,x,1,1\n", "target.csv:3: column 3"),
                          ("{header}0,1,1,1,1\n1,1,5,1,1,1\n", "target.csv:3: expected 5 cells"),
                          ("\ufeff{header}0,1,1,1,1\r\n\r\n1, 1,1,1,1", None)])
def test_histories_as_people_save_them(run, tmp_path, text, cause):
    (tmp_path / "target.csv").write_text(
        text.format(header="Time,probe1_u,probe1_v,probe2_u,probe2_v\r\n"), encoding="utf-8")
    result = run("controls.par", "OBJECTIVE.type=tracking",
                 f"OBJECTIVE.target=file({tmp_path / 'target.csv'})", expect=2 if cause else 0)
    if cause:
        assert cause in result.stderr
    else:
        history = result.table("history.csv")
        misfit = sum((history[f"probe{n}_{c}"] - 1)**2 for n in (1, 2) for c in "uv") / 2
        assert result.summary["objective"] == pytest.approx(trapezoid(misfit, history["time"]))


def test_quickly_changing_expression_has_its_derivative(run):
    # The phase is that of t + 1000, so it turns 1,000 times as fast with the parameter.
    found, wanted = (run("controls.par", "OBJECTIVE.type=energy", "ADJOINT.controls=pulse",
                         f"VELOCITY.force=y*sin({phase}), 0", "BOUNDARY.xmin=velocity(y*(2-y), 0)",
                         f"PARAMETERS.pulse={value}").summary["gradient"]["parameters"]["pulse"]
                     for phase, value in [("t + 1000*pulse", 20), ("t + 20000 + pulse", 0)])
    assert found == pytest.approx(1000 * wanted, rel=1e-6)


def test_expression_that_jumps_is_warned_of(run):
    result = run("controls.par", "OBJECTIVE.type=energy", "VELOCITY.force=t < pulse/5 ? y : 0, 0")
    assert "force: where '<' switches depends on a control" in result.stderr


def test_parameter_that_sets_the_start_time_is_refused(run):
    start = run("controls.par").folder / "fields.h5"
    assert "[GENERAL] startFrom uses it" in run(
        "controls.par", "OBJECTIVE.type=energy", "VELOCITY.initial=",
        f"GENERAL.startFrom={start} time=pulse", expect=2).stderr
