"""Runs on every rank at once, in the folder that test_python_results.py has filled."""
import numpy as np
import pytest
from mpi4py import MPI
from scipy.optimize import minimize

import nekadj

# Arbitrary changes of the shape tilt a lid into the flow.
pytestmark = pytest.mark.filterwarnings("ignore:the boundary values give a net flow")

COMM = MPI.COMM_WORLD
OUTPUT = {"OUTPUT.averageFrom": 0, "OUTPUT.fields": "vorticity"}


def open_case(path, overrides=None):
    return nekadj.Case(path, overrides, comm=COMM, progress=False)


def cavity(**general):
    return open_case(nekadj.CASES / "cavity.par",
                     {key.replace("_", "."): value for key, value in general.items()})


@pytest.fixture(scope="module", params=["box", "curved"])
def pairs(request):
    with open_case(f"{request.param}.par", OUTPUT) as case:
        case.name = request.param
        yield case


def whole(case, values):
    return case.gather(values) if np.shape(values)[:1] == case.mass.shape else values


def assert_same_bits(case, result, folder, groups=("final", "mean", "gradient")):
    stored = nekadj.load(folder)
    assert (result.objective, result.terms) == (stored.objective, stored.terms)
    for group in groups:
        assert set(getattr(result, group)) == set(getattr(stored, group))
        for name, values in getattr(result, group).items():
            assert np.array_equal(whole(case, values), getattr(stored, group)[name]), name
    assert list(result.history) == list(stored.history)
    assert all(np.array_equal(result.history[name], stored.history[name])
               for name in stored.history)


def smooth(case, control):
    """A change of any control, which a search could make."""
    value = case.value(control)
    if np.shape(value)[:1] != case.mass.shape:
        return np.cos(1 + np.arange(np.size(value))).reshape(np.shape(value))
    x, y, _ = case.points.T
    wave = np.sin(2 * np.pi * x / 1.5 + 0.4) * (0.2 + y) + y
    return case.project(np.outer(wave, [1, -0.6, 0]) if np.ndim(value) > 1 else wave, control)


def product(case, control, gradient, change):
    if np.shape(change)[:1] != case.mass.shape:
        return np.sum(gradient * change)
    return COMM.allreduce(np.sum(case.weights(control) * (gradient * change).T))


def test_the_cavity_through_the_disk():
    with cavity(GENERAL_numSteps=250) as case:
        stored = nekadj.load("cavity")
        assert np.array_equal(case.gather(case.points), stored.points)
        assert np.array_equal(case.mass, case.scatter(stored.mass))
        assert np.array_equal(case.gather(case.initial), stored.initial["velocity"])
        assert_same_bits(case, case.gradient(), "cavity")
        assert_same_bits(case, case.gradient(initial=case.initial), "cavity")
        assert_same_bits(case, case.run(), "cavity", ["final"])


def test_a_field_replaces_the_initial_one_exactly():
    with cavity(GENERAL_numSteps=20) as case:
        start = case.scatter(nekadj.load("cavity").final["velocity"])
        assert_same_bits(case, case.gradient(initial=start), "started")


def test_every_term_and_control_and_that_a_keyword_holds_for_one_call(pairs):
    assert_same_bits(pairs, pairs.gradient(), pairs.name)
    for control in [*pairs.controls, "gust", "e_force"]:
        changed = pairs.run(**{control: pairs.value(control) + 0.01 * smooth(pairs, control)})
        assert changed.objective != nekadj.load(pairs.name).objective, control
        assert_same_bits(pairs, pairs.gradient(), pairs.name)


def test_numbers_and_signals_are_as_if_the_case_had_them():
    with open_case("curved.par") as case:
        result = case.gradient(a=0.3, viscosity=0.011, gust=[0.1, 0.7, -0.3], conductivity=0.017)
        del result.gradient["gust"]
        assert_same_bits(case, result, "set")


def test_a_parameter_moves_the_mesh():
    with open_case("box.par") as case:
        result, stored = case.gradient(top=1.1), nekadj.load("moved")
        assert case.gather(result.points) == pytest.approx(stored.points, abs=1e-14)
        assert result.objective == pytest.approx(stored.objective, rel=1e-10)
        assert result.gradient["top"] == pytest.approx(stored.gradient["top"], rel=1e-9)
        assert case.interpolate(case.points, [[0.2, 0.9]]) == pytest.approx(
            np.array([[0.2, 0.9, 0]]))


def test_away_from_the_case_the_gradient_matches_differences(pairs):
    controls = {name: pairs.value(name) + 0.01 * smooth(pairs, name)
                for name in [*pairs.controls, "gust"]}
    gradient = pairs.gradient(**controls).gradient
    for name, value in controls.items():
        change = smooth(pairs, name) * (0.05 if name in ("viscosity", "conductivity") else 1)
        ahead, behind = (pairs.run(**{**controls, name: value + step * change}).objective
                         for step in (1e-5, -1e-5))
        assert product(pairs, name, gradient[name], change) == pytest.approx(
            (ahead - behind) / 2e-5, rel=2e-6, abs=1e-9), name


def test_the_tangent_is_the_gradients_transpose_and_matches_differences():
    plain = {"TEMPERATURE_BOUNDARY.ymin": "value(a + jet)",
             "VELOCITY.viscosity": "0.05*a", "VELOCITY.force": "gust*y, 2*a*temp + jet*ux"}
    with open_case("curved.par", plain) as case:
        names = ["initial", "force", "boundary", "initialTemperature", "source", "viscosity",
                 "conductivity", "jet", "gust", "a"]
        for name in names:
            value, change = case.value(name), smooth(case, name)
            found = case.tangent({name: change})
            gradient = case.gradient(**{name: value}).gradient[name]
            assert found.derivative == pytest.approx(product(case, name, gradient, change),
                                                     rel=1e-9), name
            ahead, behind = (case.run(**{name: value + step * change}) for step in (1e-6, -1e-6))
            for field in case.fields:
                assert found.tangent[field] == pytest.approx(
                    (ahead.final[field] - behind.final[field]) / 2e-6, abs=2e-7), (name, field)


@pytest.mark.parametrize("name, cause", [("shape", "moves the mesh"), ("top", "moves the mesh"),
                                         ("jet", "has a given flux")])
def test_the_tangent_refuses_by_name(pairs, name, cause):
    with pytest.raises(nekadj.InputError, match=f"cannot follow '{name}', which .*{cause}"):
        pairs.tangent({name: smooth(pairs, name)})


def test_own_objectives_match_differences(pairs):
    weight = 1 + pairs.points[:, 1]

    def at_end(velocity, temperature):
        return (pairs.integrate(weight * velocity[:, 0]**3 * temperature),
                np.outer(3 * weight * velocity[:, 0]**2 * temperature, [1, 0, 0]),
                weight * velocity[:, 0]**3)

    def enstrophy(step, time, velocity):
        slopes = (1 + time) * pairs.differentiate(velocity)
        return (pairs.integrate(slopes**2).sum() / 2,
                (1 + time) * pairs.differentiate(slopes, adjoint=True))

    for objective in (nekadj.AtEnd(at_end, ["velocity", "temperature"]),
                      nekadj.OverSteps(enstrophy), nekadj.OverSteps(enstrophy, [4, 0, 2])):
        result = pairs.gradient(objective=objective)
        assert result.objective == pairs.run(objective=objective).objective and not result.terms
        for name in ("initial", "force", "boundary", "jet", "a"):
            value, change = pairs.value(name), smooth(pairs, name)
            ahead, behind = (pairs.run(objective=objective, **{name: value + step * change})
                             for step in (1e-5, -1e-5))
            adjoint = product(pairs, name, result.gradient[name], change)
            assert adjoint == pytest.approx((ahead.objective - behind.objective) / 2e-5,
                                            rel=1e-7), name
        change = smooth(pairs, "force")
        assert pairs.tangent({"force": change}, objective=objective).derivative == (
            pytest.approx(product(pairs, "force", result.gradient["force"], change)))


@pytest.mark.parametrize("method", ["discrete", "continuous"])
def test_an_objective_is_called_once_a_step_whatever_is_replayed(method):
    gradients = []
    for keys in ({"CHECKPOINT_snapshots": 2, "CHECKPOINT_stride": 7},
                 {"CHECKPOINT_strategy": "all"}):
        with cavity(GENERAL_numSteps=30, ADJOINT_method=method, **keys) as case:
            calls = []

            def energy(*arguments):
                calls.append(arguments[0] if len(arguments) > 1 else "end")
                return 1e-3 * case.integrate(arguments[-1]**2).sum() / 2, 1e-3 * arguments[-1]
            gradients.append(case.gradient(objective=nekadj.OverSteps(energy)).gradient["initial"])
            case.gradient(objective=nekadj.OverSteps(energy, iter([0, 11])))
            case.run(objective=nekadj.OverSteps(energy, [3, 2]))
            case.gradient(objective=energy)
            case.tangent({"initial": case.initial}, objective=energy)
            assert calls == [*range(30, 0, -1), 11, 0, 2, 3, "end", "end"]
            change = smooth(case, "initial")
            assert product(case, "initial", gradients[-1], change) == pytest.approx(
                case.tangent({"initial": change}, objective=nekadj.OverSteps(energy)).derivative,
                rel=1e-10 if method == "discrete" else 0.05)
    assert np.array_equal(*gradients)


def test_steady_flows_and_their_modes():
    with open_case("steady.par") as case:
        before = case.gradient()
        base = case.steady(Re=40)
        assert_same_bits(case, base, "steady")
        assert base.iterations == nekadj.load("steady").summary["steady"]["iterations"]
        start = {"Re": 40, "initial": base.final["velocity"],
                 "initialTemperature": base.final["temperature"]}
        assert case.steady(**start).iterations == 0
        spectrum, growth = case.eigen(**start), case.growth(**start)
        assert np.array_equal(spectrum.eigenvalues, nekadj.load("eigen").eigenvalues)
        assert list(growth.growths) == nekadj.load("growth").summary["growths"]
        for result, folder in ((spectrum, "eigen"), (growth, "growth")):
            stored = nekadj.load(folder).modes
            assert set(result.modes) == set(stored) and len(stored) >= 8
            assert all(np.array_equal(case.gather(result.modes[name]), stored[name])
                       for name in stored)
        assert np.array_equal(case.gradient().gradient["force"], before.gradient["force"])
    with open_case("steady.par", {"MODES.baseFlow": "evolving", "CHECKPOINT.stride": 4}) as case:
        assert list(case.growth().growths) == nekadj.load("evolving").summary["growths"]


@pytest.mark.filterwarnings("ignore:the base flow is not steady")
def test_spanwise_modes_have_the_materials_of_the_call():
    keys = {"MODES.spanwise": 2, "MODES.count": 1, "MODES.adjoint": False,
            "GENERAL.polynomialOrder": 3}
    with open_case("steady.par", keys) as case:
        called = case.eigen(Re=10, conductivity=0.3).eigenvalues
    with open_case("steady.par", {**keys, "PARAMETERS.Re": 10,
                                  "TEMPERATURE.conductivity": 0.3}) as case:
        assert np.array_equal(called, case.eigen().eigenvalues)


def test_a_case_with_no_end_is_steady_and_takes_an_own_objective():
    with open_case("steady.par", {"GENERAL.dt": None, "GENERAL.numSteps": None}) as case:
        def energy(velocity):
            return case.integrate(velocity**2).sum() / 2, velocity
        ahead, behind = (case.steady(objective=energy, Re=30 + step) for step in (1e-2, -1e-2))
        assert case.steady(objective=energy).gradient["re"] == pytest.approx(
            (ahead.objective - behind.objective) / 2e-2, rel=1e-6)
        with pytest.raises(nekadj.InputError, match="missing key 'dt'"):
            case.run()


def test_derivatives_and_values_at_points(pairs):
    x, y, _ = pairs.points.T
    field = np.column_stack([x * y, y - 2 * x])
    tolerance = 1e-12 if pairs.name == "box" else 2e-2
    assert pairs.differentiate(field) == pytest.approx(
        np.moveaxis([[y, x, 0 * x], [0 * x - 2, 0 * x + 1, 0 * x]], 2, 0), abs=tolerance)
    places = np.array([[0.3, 0.4], [1.2, 0.77], [1.0, 0.1]])
    assert pairs.interpolate(field[:, 1], places) == pytest.approx(places @ [-2, 1], abs=1e-9)
    noise = np.random.default_rng(COMM.rank).normal(size=(len(x), 2, 3))
    assert pairs.integrate(pairs.differentiate(noise, adjoint=True) * field).sum() == (
        pytest.approx(pairs.integrate(noise * pairs.differentiate(field)).sum()))
    assert pairs.integrate(pairs.interpolate(places, places, adjoint=True) * field).sum() == (
        pytest.approx(np.sum(places * pairs.interpolate(field, places))))


def test_a_projection_is_orthogonal_and_leaves_no_divergence():
    with cavity() as case:
        x, y, _ = case.points.T
        potential = case.differentiate((16 * x * (1 - x) * y * (1 - y))**2)
        swirl = potential[:, [1, 0, 2]] * [1, -1, 0]
        assert case.project(swirl + potential) == pytest.approx(swirl, abs=1e-10)
        noise = np.random.default_rng(COMM.rank).normal(size=case.points.shape)
        projected = case.project(noise)
        assert case.integrate(projected * (noise - projected)).sum() == pytest.approx(0, abs=1e-12)
        assert COMM.allreduce(case.weights("boundary").sum()) == pytest.approx(1)


def test_scipy_gets_l2_coordinates_and_a_gradient_that_matches(pairs):
    names = ["initial", "boundary", "source", "jet", "a"]
    function = nekadj.ReducedFunctional(pairs, *names, at={"a": 0.6, "viscosity": 0.04},
                                        maximize=True)
    changes = {name: smooth(pairs, name) for name in names[:3]}
    vector = function.vector(**{name: pairs.value(name) + changes[name] for name in changes},
                             jet=pairs.value("jet") + 2)
    assert vector @ vector == pytest.approx(
        4 * 0.038 + sum(product(pairs, name, *[changes[name]] * 2) for name in changes))
    assert function.controls(function.vector(jet=3))["jet"] == pytest.approx(4 * [3])
    assert function.controls(vector)["source"] == pytest.approx(changes["source"])
    value, gradient = function(function.start)
    assert value == -pairs.run(a=0.6, viscosity=0.04, initial=pairs.initial).objective
    noise = np.random.default_rng(1).normal(size=vector.shape) / np.sqrt(vector.size)
    ahead, behind = (function(step * noise)[0] for step in (1e-6, -1e-6))
    assert gradient @ noise == pytest.approx((ahead - behind) / 2e-6, rel=1e-6)


def test_scipy_finds_a_steady_flows_reynolds_number():
    with open_case("steady.par") as case:
        wanted = case.steady(Re=33).final["velocity"]

        def misfit(velocity):
            return (1e6 * case.integrate((velocity - wanted)**2).sum(), 2e6 * (velocity - wanted))
        function = nekadj.ReducedFunctional(case, "Re", objective=misfit, steady=True)
        best = minimize(function, function.start, jac=True, method="L-BFGS-B")
        assert function.controls(best.x)["Re"] == pytest.approx(33, abs=1e-3)
        assert function.vector(re=32) == [2]
        start = nekadj.ReducedFunctional(case, "initial", steady=True)
        with pytest.raises(nekadj.InputError, match="no gradient by 'initial'"):
            start(start.start)


def test_a_box_that_is_bent_keeps_its_rows():
    overrides = {"MESH.elements": (3, 2, 4), "GENERAL.polynomialOrder": 3, "GENERAL.numSteps": 2}
    with open_case(nekadj.CASES / "cavity3d.par", overrides) as case:
        before = case.gradient()
        bend = 0.02 * np.sin(np.pi * case.points).prod(axis=1)[:, None] * [1, 1, -1]
        assert case.run(shape=bend).points == pytest.approx(case.points + bend, abs=1e-14)
        assert np.array_equal(case.gradient().gradient["initial"], before.gradient["initial"])


@pytest.mark.parametrize("solver", ["auto", "iterative"])
def test_a_box_that_has_been_bent_gives_its_own_bits_again(solver):
    with cavity(GENERAL_numSteps=2, GENERAL_polynomialOrder=4, MESH_elements=(3, 3),
                GENERAL_solver=solver) as case:
        def answers():
            return case.project(case.points**2), case.run().final["velocity"]
        before = answers()
        case.run(shape=0.02 * np.sin(np.pi * case.points[:, [0]]) * [1, 0, 0])
        assert np.array_equal(answers(), before)


def test_a_list_of_lists_is_a_list_of_points():
    for probes in ([(0.25, 0.5), [0.5, 0.75]], np.array([[0.25, 0.5], [0.5, 0.75]])):
        with cavity(GENERAL_numSteps=0, OUTPUT_probes=probes) as case:
            history = case.run().history
            assert "PROBE2_u" in history and history.get("probe3_u") is None
            assert history.get("Probe2_u") == pytest.approx(-0.5)
