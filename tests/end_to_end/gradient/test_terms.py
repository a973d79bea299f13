"""Objectives that are made of terms, and signals: their values, and what is refused."""
import numpy as np
import pytest
from scipy.integrate import trapezoid

QUICK = True

FIXED = ["ADJOINT.controls=push"]


def term(name, **keys):
    return [f"TERM_{name}.{key}={value}" for key, value in keys.items()]


def test_integrands_say_what_the_named_types_do(run):
    friction = "0.05*(2*ux_x*nx + (ux_y + uy_x)*ny)"
    result = run(
        "bump.par", *FIXED, "VELOCITY.density=2",
        *term("Pull", type="integral", boundary="ymin",
              integrand=f"(pressure*nx - {friction})/0.08"), *term("loss", type="dissipation"),
        *term("energy", type="energy"),
        *term("LOSS2", type="integral", integrand="0.025*(ux_x^2 + ux_y^2 + uy_x^2 + uy_y^2)"),
        *term("last", type="integral", at="end", integrand="(ux^2 + uy^2)/2"),
        *term("first", type="integral", at="start", integrand="(ux^2 + uy^2)/2"),
        "OBJECTIVE.value=drag*enstrophy/pull + loss - loss2^2 + energy*last/first + bump",
        "OUTPUT.forces=ymin")
    terms, history = result.summary["terms"], result.table("history.csv")
    assert terms["pull"] == pytest.approx(terms["drag"], rel=1e-12)
    assert terms["drag"] == pytest.approx(trapezoid(history["force_ymin_x"]) / 8, rel=1e-12)
    assert terms["loss2"] == pytest.approx(terms["loss"], rel=1e-12)
    assert [terms["first"], terms["last"],
            terms["energy"]] == pytest.approx(history["kinetic_energy"][[0, -1, -1]], rel=1e-12)
    assert result.summary["objective"] == pytest.approx(
        eval("drag*enstrophy/pull + loss - loss2**2 + energy*last/first + 0.1", terms), rel=1e-14)
    assert "drag" in result.stdout and "by push" in result.stdout


def test_costs_have_their_known_values(run):
    terms = run("bump.par", "PARAMETERS.bump=0", "SIGNAL_PUSH.window=1, 3",
                "SIGNAL_PUSH.values=2*t", "SIGNAL_PUSH.knots=5",
                *term("effort", type="control", control="push", smoothness=0.5),
                *term("prior", type="control", control="force", smoothness=3, target="y^2, 1"),
                "OBJECTIVE.value=drag + enstrophy + effort + prior").summary["terms"]
    assert terms["effort"] == pytest.approx((4 * 26 / 3 + 0.5 * 8) / 2, rel=1e-14)
    assert terms["prior"] == pytest.approx(2 * (1 / 5 + 1 + 3 * 4 / 3) / 2, rel=1e-13)


def test_probes_count_by_their_weights(run):
    def misfit(*more):
        return run("recovery.par", "GENERAL.numSteps=5", *more).summary["objective"]
    left, right = "1, 1, 0, 0, " * 3 + "1, 1, 0, 0", "x > 0.5"
    assert 0 < misfit(f"OBJECTIVE.weight={left}") < misfit()
    assert misfit(f"OBJECTIVE.weight={left}") + misfit(
        f"OBJECTIVE.weight={right}") == pytest.approx(misfit(), rel=1e-14)


def test_a_signal_is_straight_between_its_knots_and_constant_outside(run):
    result = run("bump.par", *FIXED, "BOUNDARY.ymax=velocity(push, 0)", "OUTPUT.probes=(1, 1)",
                 "SIGNAL_PUSH.window=0.015, 0.06")
    history = result.table("history.csv")[1:]
    np.testing.assert_allclose(history["probe1_u"], np.interp(
        history["time"], np.linspace(0.015, 0.06, 4), [0.1, 0.4, -0.2, 0.3]), atol=1e-14)


@pytest.mark.parametrize("table", [
    "time,push\n0,1\n0.04,2\n0.08,0\n",
    "\ufeffA gust\r\nTime (s);Speed (m/s)\r\n0;1,0\r\n0,02;\r\n0,04;2\r\n0,08;0\r\n\r\n",
    "other\tvalue\tt\n7\t0\t-0.04\n7\t2\t0.04\n7\t-2\t0.12\n"])
def test_a_table_gives_a_signal_its_values(run, tmp_path, table):
    (tmp_path / "my gust.csv").write_text(table, newline="")
    read = run("bump.par", *FIXED, f"SIGNAL_PUSH.values=file({tmp_path}/my gust.csv)",
               "SIGNAL_PUSH.knots=5")
    listed = run("bump.par", *FIXED, "SIGNAL_PUSH.values=1, 1.5, 2, 1, 0")
    assert read.summary["gradient"]["signals"]["push"] == pytest.approx(
        listed.summary["gradient"]["signals"]["push"], rel=1e-12)


def test_a_signals_value_without_a_time_is_refused(run, tmp_path):
    (tmp_path / "gust.csv").write_text("time,push\n0,1\n,2\n0.08,0\n")
    result = run("bump.par", f"SIGNAL_PUSH.values=file({tmp_path}/gust.csv)", expect=2)
    assert "gust.csv:3: the value 2 has no time" in result.stderr


def test_a_parameter_in_a_signal_does_not_move_the_mesh(run):
    result = run("bump.par", "PARAMETERS.gust=1", "SIGNAL_PUSH.values=gust, 0, 0, gust",
                 "ADJOINT.controls=gust, push", "ADJOINT.method=continuous")
    gradient = result.summary["gradient"]
    knots = gradient["signals"]["push"]
    assert gradient["parameters"]["gust"] == pytest.approx(knots[0] + knots[3], rel=1e-12)


def test_a_cost_of_what_is_no_control_gets_a_warning(run):
    result = run("bump.par", *FIXED, *term("cost", type="control", control="force"),
                 "OBJECTIVE.value=drag + enstrophy + cost")
    assert "the cost of 'force' is a constant" in result.stderr


def test_a_term_that_ends_early_is_not_taken_for_an_instability(run):
    result = run("bump.par", *FIXED, "GENERAL.numSteps=40", "TERM_DRAG.window=0, 0.2",
                 "OBJECTIVE.value=drag + 1e-5*enstrophy")
    assert "exponentially" not in result.stderr


def test_many_knots_share_what_few_get(run):
    few, many = (np.array(
        run("bump.par", *FIXED, "SIGNAL_PUSH.values=1 + t",
            f"SIGNAL_PUSH.knots={count}").summary["gradient"]["signals"]["push"])
                 for count in (2, 1000))
    assert [many @ np.linspace(1, 0, 1000),
            many @ np.linspace(0, 1, 1000)] == pytest.approx(few, rel=1e-12)


def test_the_continuous_adjoint_serves_terms_and_signals(run):
    case = [
        "bump.par", *FIXED, "GENERAL.dt=0.002", "GENERAL.numSteps=100", "GENERAL.polynomialOrder=7",
        "TERM_ENSTROPHY.integrand=(uy_x - ux_y)^2", *term("last", type="energy"),
        "OBJECTIVE.value=drag*enstrophy + last"
    ]
    discrete, continuous = (np.array(
        run(*case, f"ADJOINT.method={method}").summary["gradient"]["signals"]["push"])
                            for method in ("discrete", "continuous"))
    assert np.linalg.norm(continuous - discrete) < 0.02 * np.linalg.norm(discrete)


ZERO = term("zero", type="integral", at="start", integrand="sin(2*pi*x/length + 0.3)")


@pytest.mark.parametrize("overrides,code,words", [
    (["OBJECTIVE.value=drg + enstrophy"], 2, "unknown name 'drg'; did you mean 'drag'?"),
    (["OBJECTIVE.value=drag + enstrophy*ux"], 2, "unknown name 'ux'"),
    (["OBJECTIVE.value=drag"], 2, "the term 'enstrophy' is unused"),
    (["OBJECTIVE.value="], 2, "the term 'drag' is unused, as the case has no [OBJECTIVE]"),
    (["OBJECTIVE.value=", "OBJECTIVE.type=energy"], 2, "the term 'drag' is unused"),
    (["TERM_A.value=2*b", "TERM_B.value=drag + a", "OBJECTIVE.value=a"
      ], 2, "depends on itself: a -> b -> a"),
    (["OBJECTIVE.type=energy"], 2, "type: it has no meaning beside 'value'"),
    (["TERM_BUMP.type=energy"], 2, "a term may not take the name of a parameter"),
    (["TERM.type=energy"], 2, "as in [TERM_LIFT]"),
    (["CONSTRAINTS.dreg=1"], 2, "there is no term 'dreg'; did you mean 'drag'?"),
    (["CONSTRAINTS.drag=2, 1"], 2, "drag: its lowest value, 2, is above its highest, 1"),
    (["BOUNDS.bump=0.2, 0.1"], 2, "bump: its lowest value, 0.2, is above its highest, 0.1"),
    (["BOUNDS.bump=inf, inf"], 2, "bump: no finite value"),
    (["BOUNDS.shape=0, 1"], 2, "shape: a field can have no bounds"),
    (["BOUNDS.bum=0, 1"], 2, "did you mean 'bump'?"),
    (["PARAMETERS.twice=2*bump", "BOUNDS.twice=0, 1"], 2, "twice: it depends on other controls"),
    (["TERM_ENSTROPHY.integrand=nx"], 2, "only a 'boundary' has a normal"),
    (["TERM_ENSTROPHY.integrand=ux_z"], 2, "it names 'ux_z', but the case is 2D"),
    (["TERM_ENSTROPHY.integrand=temp_x"], 2, "solves for no [TEMPERATURE]"),
    (["TERM_ENSTROPHY.at=start"], 2, "the initial state has no pressure"),
    (["TERM_ENSTROPHY.at=end", "TERM_ENSTROPHY.window=0, 1"
      ], 2, "window: it has no meaning beside 'at'"),
    (["TERM_ENSTROPHY.at=end", "ADJOINT.method=continuous", *FIXED
      ], 2, "the pressure at one instant"),
    (["VELOCITY.force=ux_x, 0"], 2, "'ux_x' is a name that only an 'integrand' may use"),
    (["VELOCITY.force=ux*pressure, 0"], 2, "'pressure' is a name that only an 'integrand' may use"),
    (["VELOCITY.viscosity=push"], 2, "a constant cannot depend on 'push'"),
    (["SIGNAL_PUSH.knots=3"], 2, "for each of the 3 knots, not 4 values"),
    (["SIGNAL_PUSH.values=t"], 2, "missing key 'knots' in [SIGNAL_PUSH]"),
    (["SIGNAL_PUSH.values=x, 1"], 2, "it cannot depend on 'x'"),
    (["SIGNAL_PUSH.values=1/t, 1"], 2, "it is not finite at t = 0"),
    (["SIGNAL_PUSH.window=0, bump"], 2, "'bump' cannot be a control"),
    (["GENERAL.variableDt=yes"], 2, "[SIGNAL_PUSH] needs a 'window'"),
    (["OBJECTIVE.value=drag + enstrophy + cost", *term("cost", type="control", control="bump")
      ], 2, "'bump' is not initial, force"),
    (["TERM_ENSTROPHY.integrand=1/(y - 1)"], 1, "the term 'enstrophy' is not finite"),
    (["TERM_ENSTROPHY.integrand=0", "OBJECTIVE.value=drag/enstrophy"
      ], 1, "the term 'enstrophy' is zero, and"),
    (["PARAMETERS.bump=0", *ZERO, "OBJECTIVE.value=drag*enstrophy/zero"
      ], 1, "the term 'zero' is zero but for rounding"),
    (["TERM_ENSTROPHY.integrand=cos(pi*x)", "PARAMETERS.bump=0", "TERM_TWICE.value=2*enstrophy",
      "OBJECTIVE.value=drag/twice"], 1, "the term 'twice' is zero"),
    (["PARAMETERS.bump=0", "VELOCITY.initial=y*(1 - y), 0", "TERM_DRAG.direction=0, 1",
      "OBJECTIVE.value=enstrophy/drag"], 1, "the term 'drag' is zero"),
    (["OBJECTIVE.value=sqrt(-enstrophy) + drag"], 1, "not finite, with drag = "),
    (["TERM_ENSTROPHY.integrand=0", "OBJECTIVE.value=drag + sqrt(enstrophy)"
      ], 1, "no finite derivative by the term 'enstrophy'")
])
def test_a_fault_is_named(run, overrides, code, words):
    assert words in run("bump.par", *overrides, expect=code).stderr


def test_a_parameter_hides_a_name_of_an_integrand(run):
    result = run("bump.par", "PARAMETERS.pressure=3", "PARAMETERS.nx=2",
                 "TERM_ENSTROPHY.integrand=pressure*nx")
    assert result.summary["terms"]["enstrophy"] == pytest.approx(6 * 2 * 0.08, rel=1e-12)
