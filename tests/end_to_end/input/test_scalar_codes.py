"""Scalars' conditions from the codes of a .re2 file, and from boundaryTypeMap."""
import numpy as np
import pytest

from harness import at_step
from nek_formats import box

CASE = """[GENERAL]
polynomialOrder = 4
dt = 0.01
numSteps = 4
[PARAMETERS]
hot = 1.5
q = 0.7
H = 2
[VELOCITY]
viscosity = 0.1
residualTol = 1e-13
force = {force}
[PRESSURE]
residualTol = 1e-13
[TEMPERATURE]
conductivity = 0.3
rhoCp = 2
initial = y*y
residualTol = 1e-13
"""
VALUE, FLUX, CONVECTION = "value(hot + y*t)", "flux(q*x + t)", "convection(H + y, hot*y)"
SCALAR = ["SCALAR02.diffusivity=0.2", "SCALAR02.residualTol=1e-13"]


def entries(section="TEMPERATURE", **conditions):
    return [f"{section}_BOUNDARY.{name}={condition}" for name, condition in conditions.items()]


LOWER_CASE = entries(t=VALUE, f=FLUX, c=CONVECTION)
BY_SIDE = entries(xmin=VALUE, xmax=CONVECTION, ymin=FLUX)


def sides(*records):
    """A rule that gives each of xmin to zmax one code, or one code and its reals."""
    def rule(*center):
        side = next(2 * axis + round(x) for axis, x in enumerate(center) if x in (0, 1))
        return [records[side]] if isinstance(records[side], str) else records[side]
    return rule


def square(*records, codes="WWWW"):
    return box((2, 3), codes, seed=1).add_scalar(sides(*records))


@pytest.fixture
def heat(run, tmp_path):
    """Runs the case on a mesh, or on a box of so many elements."""
    def heat(mesh, *overrides, dimension=2, form=(), **how):
        case = tmp_path / "a.par"
        case.write_text(CASE.format(force="0, 5*temp" + ", 0" * (dimension - 2)))
        if isinstance(mesh, str):
            return run(case, f"MESH.elements={mesh}", *overrides, **how)
        (tmp_path / "a.re2").write_bytes(mesh.to_bytes(*form))
        return run(case, *overrides, **how)
    return heat


def assert_same(a, b, names=("velocity", "temperature")):
    def ordered(result, name):
        return result.field(f"/final/{name}")[
            np.lexsort(result.field("/mesh/points").round(6).T)]
    for name in names:
        assert np.abs(ordered(b, name)).max() > 1e-4
        np.testing.assert_allclose(ordered(a, name), ordered(b, name), rtol=0, atol=1e-10)


def last(result, column):
    return result.table("history.csv")[column][-1]


@pytest.mark.parametrize("ranks", [1, 3])
def test_codes_cut_across_the_walls(heat, ranks):
    coded = heat(square(*"tcfI"), *LOWER_CASE, "OUTPUT.fluxes=t, W, f", "OUTPUT.forces=W",
                 ranks=ranks)
    plain = heat("2, 3", *BY_SIDE, *[f"OUTPUT.{key}=xmin, xmax, ymin, ymax"
                                     for key in ("fluxes", "forces")])
    assert_same(coded, plain)
    for column, parts in [("flux_t", ["flux_xmin"]), ("flux_f", ["flux_ymin"]),
                          ("flux_W", [f"flux_{a}{b}" for a in "xy" for b in ("min", "max")]),
                          ("force_W_y", [f"force_{a}{b}_y" for a in "xy" for b in ("min", "max")])]:
        assert last(coded, column) == pytest.approx(sum(last(plain, p) for p in parts), rel=1e-7)


@pytest.mark.parametrize("form,ranks", [((1, ">"), 1), ((2,), 4), ((4,), 1)])
def test_capitals_take_the_numbers_of_their_records(heat, form, ranks):
    mesh = box((2, 2), "WWWW", seed=2).add_scalar(
        sides(("T", 1.5, 9), ("C", 0.25, 2), ("F", -0.75, 9), ("SYM", 9)))
    assert_same(heat(mesh, form=form, ranks=ranks),
                heat("2, 2", *entries(xmin="value(1.5)", xmax="convection(2, 0.25)",
                                      ymin="flux(-0.75)")))


@pytest.mark.parametrize("ranks", [1, 4])
def test_numbers_differ_from_face_to_face(heat, ranks):
    """Where two equal faces meet, the node has the mean of their loads and the smaller value."""
    def rule(x, y):
        return (["T", -1 if y < 0.5 else 2] if x == 0 else ["T", -3 if y < 0.5 else 0.5] if x == 1
                else ["F", 1 if x < 0.5 else 4] if y == 0 else ["C", 2, 1] if x < 0.5
                else ["C", -1, 3])

    def steps(axis, low, middle, high):
        return f"{middle} + ({low - middle})*({axis} < 0.49) + ({high - middle})*({axis} > 0.51)"
    assert_same(heat(box((2, 2), "WWWW", seed=3).add_scalar(rule), ranks=ranks), heat(
        "2, 2", *entries(xmin=f"value({steps('y', -1, -1, 2)})",
                         xmax=f"value({steps('y', -3, 0.5, 0.5)})",
                         ymin=f"flux({steps('x', 1, 2.5, 4)})",
                         ymax=f"convection({steps('x', 1, 2, 3)}, {steps('x', 2, -0.25, -1)})")))


def test_each_scalar_has_its_own_list(heat):
    mesh = square(*"tcfI").add_scalar(sides(*"rrrr")).add_scalar(sides("E", "t", ("F", 2), ""))
    coded = heat(mesh, *LOWER_CASE, *SCALAR, *entries("SCALAR02", t="value(y)"), "OUTPUT.fluxes=t")
    plain = heat("2, 3", *BY_SIDE, *SCALAR, *entries("SCALAR02", xmax="value(y)", ymin="flux(2)"),
                 "OUTPUT.fluxes=xmax")
    assert_same(coded, plain, ["temperature", "scalar02"])
    assert last(coded, "flux_t_scalar02") == pytest.approx(last(plain, "flux_xmax_scalar02"))


def test_a_name_comes_before_a_code_and_that_before_its_record(heat):
    mesh = square("t", ("T", 9), ("F", 9), "t", codes=["W", "W", "W", "SYM"])
    plain = heat("2, 3", "BOUNDARY.ymax=symmetry",
                 *entries(xmin=VALUE, xmax="value(9)", ymax="flux(1)"))
    given = entries(SYM="flux(1)", t=VALUE, F="insulated")
    assert_same(heat(mesh, *given), plain)
    assert_same(heat(mesh, *given[::-1]), plain)


def test_extrusion_with_periodic_faces(heat):
    mesh = box((2, 2), "PPWW", seed=4).add_scalar(
        lambda x, y: ["t"] if y == 0 else ["C", 0.5, 3])
    common = ["GENERAL.polynomialOrder=3", *entries(zmin="value(0.25)", zmax="flux(x)")]
    assert_same(
        heat(mesh, "MESH.extrude=2, 0, 1", *common, *entries(t=VALUE), dimension=3, ranks=3),
        heat("2, 2, 2", "BOUNDARY.xmin=periodic", "BOUNDARY.xmax=periodic", *common,
             *entries(ymin=VALUE, ymax="convection(3, 0.5)"), dimension=3))


def test_hexahedra(heat):
    mesh = box((2, 1, 2), "WWWWWW", seed=5).add_scalar(
        sides("I", "t", ("F", 1), "O", ("C", 1, 2), "f"))
    order = "GENERAL.polynomialOrder=3"
    assert_same(heat(mesh, order, *entries(t=VALUE, f=FLUX), dimension=3, ranks=3),
                heat("2, 1, 2", order, *entries(xmax=VALUE, ymin="flux(1)", zmax=FLUX,
                                                zmin="convection(2, 1)"), dimension=3))


WALLS = "VELOCITY.boundaryTypeMap=W, W, W, W"


@pytest.mark.parametrize("types,more", [
    ("t, c, f, I", []), ("Inlet, robin, flux, outlet", []),
    ("t, c, f, t", entries(id4="insulated")),
    ("none, f, c, dirichlet", ["MESH.boundaryIDMap=4, 3, 2, 1"])])
def test_type_map(heat, types, more):
    coded = heat(box((2, 3), [1, 2, 3, 4]), WALLS, f"TEMPERATURE.boundaryTypeMap={types}",
                 *LOWER_CASE, *more, "OUTPUT.fluxes=c")
    plain = heat("2, 3", *BY_SIDE, "OUTPUT.fluxes=xmax")
    assert_same(coded, plain)
    assert last(coded, "flux_c") == pytest.approx(last(plain, "flux_xmax"))


def test_number_of_fields_leaves_later_lists_out(heat):
    assert_same(heat(square(*"tcfI"), "MESH.numberOfBCFields=1"), heat("2, 3"))
    assert "code 'c'" in heat(square(*"cccI"), "MESH.numberOfBCFields=2", expect=2).stderr


def test_derivatives_pass_their_check(heat):
    mesh = box((2, 2), "WWWW", seed=6).add_scalar(
        lambda x, y: ["tcfI"[int(2 * x + y)]] if y < 0.5 else ["TFC"[round(2 * x)], x - y, 1 + y])
    check = heat(mesh, *entries(t=VALUE, f=FLUX, c=CONVECTION), "PARAMETERS.heavy=2",
                 "TEMPERATURE.rhoCp=heavy", "OBJECTIVE.type=energy", "OBJECTIVE.field=temperature",
                 "ADJOINT.controls=hot, q, H, heavy, conductivity, initialTemperature",
                 command="check", ranks=3)
    assert "both are zero" not in check.stdout
    assert check.summary["check"]["dot_product"] < 1e-11


def test_resume_notices_other_codes_and_numbers(heat):
    def mesh(flux=1, top="I"):
        return square("t", "c", ("F", flux), top)
    given = entries(t=VALUE, c=CONVECTION)
    stopped = heat(mesh(), *given, expect=75, **at_step(2))
    resume = {"out": stopped.folder, "flags": ["--resume"]}
    for other in mesh(flux=2), mesh(top="c"):
        assert "codes for the temperature has changed" in heat(other, *given, expect=2,
                                                               **resume).stderr
    np.testing.assert_array_equal(heat(mesh(), *given, **resume).field("/final/temperature"),
                                  heat(mesh(), *given).field("/final/temperature"))


def with_record(mesh, *record):
    mesh.scalars[0].append(record)
    return mesh


IDS = box((2, 2), [1, 2, 3, 4])
TYPES = "TEMPERATURE.boundaryTypeMap="


@pytest.mark.parametrize("mesh,overrides,message", [
    (square(*"tIII"), [], "in [TEMPERATURE_BOUNDARY], as in 't = value(...)'"),
    (square(*"IfII"), [], "as in 'f = flux(...)'"),
    (square(*"IIcI"), [], "as in 'c = convection(H, AMBIENT)'"),
    (square(*"IIIR"), [], "radiation"),
    (square(*"PIII"), [], "only the velocity can make it periodic"),
    (square(*"TIII"), entries(t=VALUE), "has the codes I, T, whose letter case counts"),
    (square(*"TIII"), ["OUTPUT.fluxes=t"], "has the codes I, T"),
    (square(*"TIII"), ["OUTPUT.fluxes=T, T"], "listed twice"),
    (square(*"TIII"), ["OUTPUT.forces=T"], "no boundary 'T'"),
    (square(("C", 1, -1), *"III"), [], "the H of its 'C' is negative"),
    (square(("F", np.nan), *"III"), [], "not finite"),
    (with_record(square(*"IIII"), 7, 1, (), "t"), [], "names no face"),
    (with_record(box((2, 2), "WWWW").add_scalar(sides(*"IIII")), 1, 2, (), "T"), [],
     "element 1, face at (0.5, 0.25): it has the code 'T', but is periodic or inside"),
    (with_record(box((2, 2), "WWWW").add_scalar(sides(*"IIII")), 1, 1, (), "T"), [], "two records"),
    (IDS, [WALLS, TYPES + "I, t, I, I"], "on the boundary 'id2'"),
    (IDS, [WALLS, TYPES + "I, T, I, I"], "code 'T'"),
    (IDS, [WALLS, TYPES + "I, I"], "it has 2 types, but that of [VELOCITY] has 4"),
    (IDS, [WALLS, TYPES + "I, I, I, radiation"], "radiation"),
    (IDS, ["VELOCITY.boundaryTypeMap=P, P, W, W", TYPES + "t, P, I, I"], "'id1' is periodic"),
    ("2, 2", [TYPES + "t"], "give its conditions in [TEMPERATURE_BOUNDARY]")])
def test_refusals(heat, mesh, overrides, message):
    assert message in heat(mesh, *overrides, expect=2).stderr


def test_a_refusal_that_only_the_first_rank_finds(heat):
    assert "'t = value(...)'" in heat(square(*"tIII"), expect=2, ranks=3).stderr


def test_a_solid_is_refused_only_with_a_temperature(heat):
    mesh = box((2, 2), "WWWW")
    mesh.boundaries += [(1, 3, (), "W"), (2, 3, (), "W")]
    for code in "tI":
        mesh.add_scalar(lambda x, y: [code])
    mesh.add_scalar(lambda x, y: ["t"] if y > 0.5 else ["T", 1])
    solid = {"form": (2, "<", 2)}
    assert "conjugate heat transfer" in heat(mesh, expect=2, **solid).stderr
    passive = ["TEMPERATURE.solver=none", "VELOCITY.force=0, 0", *SCALAR]
    assert_same(heat(mesh, *passive, **solid), heat(
        "2, 1", "MESH.y=0, 0.5", *passive,
        *entries("SCALAR02", **dict.fromkeys(["xmin", "xmax", "ymin", "ymax"], "value(1)"))),
        ["scalar02"])


def test_a_case_without_scalars_ignores_their_lists(run_on):
    run_on(with_record(square(*"tRcP"), 99, 1, (), "?"))
