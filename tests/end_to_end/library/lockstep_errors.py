"""Runs on every rank at once. Whatever goes wrong on the last rank is raised on all, and the case
then gives the bits that it gave before. Of three ranks, the last is idle on the narrow mesh."""
import os
import signal

import numpy as np
import pytest
from mpi4py import MPI

import nekadj

COMM = MPI.COMM_WORLD
IS_LAST = COMM.rank == COMM.size - 1
CASE = """
    [GENERAL]
    polynomialOrder = 4
    dt = 0.01
    numSteps = 12
    [PARAMETERS]
    lidSpeed = 1
    steps = 3
    spot = 0.5
    [MESH]
    elements = steps, 2
    [VELOCITY]
    viscosity = 0.01
    initial = y*y*x*(1 - x), 0
    [BOUNDARY]
    ymax = velocity(lidSpeed*x*(1 - x) + jet, 0)
    [SIGNAL_JET]
    values = 0, 0, 0
    [OBJECTIVE]
    type = energyRatio
    [ADJOINT]
    controls = initial, lidSpeed
    [CHECKPOINT]
    snapshots = 2
    stride = 5
    [OUTPUT]
    probes = (spot, 0.5)
"""


@pytest.fixture(scope="module", params=[3, 2], ids=["wide", "narrow"])
def opened(request):
    with nekadj.Case.from_text(CASE, {"PARAMETERS.steps": request.param}, comm=COMM) as case:
        assert (len(case.mass) == 0) == (COMM.rank >= request.param)
        yield case, case.gradient()


@pytest.fixture
def case(opened):
    case, before = opened
    yield case
    after = case.gradient()
    assert (after.objective, after.gradient["lidSpeed"]) == (before.objective,
                                                             before.gradient["lidSpeed"])
    assert np.array_equal(after.gradient["initial"], before.gradient["initial"])
    assert len(after.history["probe1_u"]) == 13


def spoiled(values, value):
    """In the last row of the last rank that has one."""
    values = values.copy()
    if COMM.rank == max(COMM.allgather(COMM.rank * (len(values) > 0))):
        values[-1] = value
    return values


def on_last(bad, good):
    return bad if IS_LAST else good


BAD_KEYWORDS = {
    "must be a table of .* x 3, and is a table of": lambda u: {
        "initial": u[:-1] if COMM.rank == 0 else u},
    "must be a table of .* x 3, and is a list": lambda u: {"force": u[:, 0]},
    "and is an array of 3 dimensions": lambda u: {"force": u[..., None]},
    "must be a table .* and is a number": lambda u: {"initial": 0},
    "'lidSpeed' must be a number, and is a list of 2": lambda u: {"lidSpeed": [1, 2]},
    "'jet' must be a list of 3, and is a list of 2": lambda u: {"jet": [1, 2]},
    "must be made of real numbers, and is 'fast'": lambda u: {"lidSpeed": on_last("fast", 1)},
    "must be made of real numbers, and is None": lambda u: {"initial": None},
    "holds complex128": lambda u: {"initial": u + on_last(1j, 0)},
    "'initial' is not finite: it has NaN in row": lambda u: {"initial": spoiled(u, np.nan)},
    "'force' is not finite: it has NaN": lambda u: {
        "force": np.ma.masked_equal(spoiled(u, -999), -999)},
    "'lidSpeed' is not finite: it has an infinity": lambda u: {"lidSpeed": np.inf},
    "'lidSped' is not .* did you mean 'lidSpeed'": lambda u: {"lidSped": 2},
    "'source' needs a temperature": lambda u: {"source": u[:, 0]},
    "'steps' cannot be a control: .MESH. elements uses it": lambda u: {"steps": 4},
    "'spot' cannot change in a call": lambda u: {"spot": 0.1},
    "is given twice": lambda u: {"lidSpeed": 1, "LIDSPEED": 2},
    "'viscosity' must be positive": lambda u: {"viscosity": -100},
    "energyRatio divides by the initial energy": lambda u: {"initial": 0 * u},
    "is inverted": lambda u: {"shape": spoiled(0 * u, -5)},
    "must be a function": lambda u: {"objective": "energy"},
    "field 'temperature' is not among velocity": lambda u: {
        "objective": nekadj.AtEnd(print, ["temperature"])},
    "has step 13, and the run ends at step 12": lambda u: {
        "objective": nekadj.OverSteps(print, [13])},
    "has step 2 twice": lambda u: {"objective": nekadj.OverSteps(print, [2, 2])},
    "a sum over no steps": lambda u: {"objective": nekadj.OverSteps(print, [])},
    "list of whole numbers": lambda u: {"objective": nekadj.OverSteps(print, [0.5])},
    "must return its value and its gradient": lambda u: {
        "objective": lambda v: on_last(1.0, (1.0, v))},
    "gradient must have the shape": lambda u: {"objective": lambda v: (1, on_last(v[:, 0], v))},
    "at step 12: 'value' is not finite": lambda u: {"objective": lambda v: (on_last(np.nan, 1), v)},
}


@pytest.mark.parametrize("message", BAD_KEYWORDS)
def test_bad_input(case, message):
    keywords = BAD_KEYWORDS[message](case.initial)
    for call in (case.gradient, case.run):
        with pytest.raises(nekadj.InputError, match=message):
            call(**keywords)


def test_a_name_that_spells_the_last_calls_names(case):
    case.run(jet=[0, 0, 0], viscosity=0.02)
    with pytest.raises(nekadj.InputError, match="'jet,viscosity' is not"):
        case.run(**{"jet,viscosity": 1})


def test_a_gradient_that_is_not_finite(case):
    with pytest.raises(nekadj.InputError, match="at step 12: 'gradient' is not finite"):
        case.gradient(objective=lambda velocity: (1, spoiled(velocity, np.inf)))


@pytest.mark.skipif(COMM.size == 1, reason="it takes two to differ")
def test_ranks_that_differ(case):
    with pytest.raises(nekadj.InputError, match=r"rank 0 is at run\(lidSpeed=1.0.* at run\(lidS"):
        case.run(lidSpeed=on_last(2, 1))
    with pytest.raises(nekadj.InputError, match="every rank must make the same call"):
        on_last(case.run, case.gradient)()
    with pytest.raises(nekadj.InputError, match="must be the whole one on every rank"):
        case.gradient(objective=lambda velocity: (COMM.rank, velocity))


def test_bad_input_to_the_utilities(case):
    for message, call in {
            "outside the mesh": lambda: case.interpolate(case.initial, [[2, 2]]),
            "a row for each point": lambda: case.interpolate(case.initial, [0.5, 0.5]),
            "'field' is not finite": lambda: case.differentiate(spoiled(case.mass, np.nan)),
            "last axis": lambda: case.differentiate(case.mass, adjoint=True),
            "'field' must have .* rows": lambda: case.integrate(on_last(np.ones(7), case.mass)),
            "'lidSpeed' is none of the controls that are fields": lambda: case.weights("lidSpeed"),
            "control 'speed' is not among": lambda: nekadj.ReducedFunctional(case, "speed"),
            "an argument of its own": lambda: nekadj.ReducedFunctional(case, ["jet"]),
            "'JET' is given twice": lambda: nekadj.ReducedFunctional(case, "jet", "JET"),
            "'jet' must have the shape": lambda: nekadj.ReducedFunctional(case, "jet",
                                                                          at={"jet": 1}),
            "needs a direction": lambda: case.tangent({}),
            "a direction must be a dictionary": lambda: case.tangent(case.initial),
            "energyRatio .* a steady flow has no start|depends on time": case.steady}.items():
        with pytest.raises(nekadj.InputError, match=message):
            call()


@pytest.mark.filterwarnings("ignore::nekadj.RunWarning")
def test_a_flow_that_blows_up(case):
    for call in (case.gradient, case.run):
        for keywords in ({"lidSpeed": 1e4}, {"initial": 1e100 * case.initial}):
            with pytest.raises(nekadj.RunError, match="the flow diverged at step"):
                call(**keywords)


def test_a_warning_that_is_made_an_error(case):
    with pytest.raises(nekadj.RunError if COMM.rank else nekadj.RunWarning, match="CFL number is"):
        case.run(lidSpeed=30)


@pytest.mark.parametrize("step", [12, 7, 0])
def test_an_exception_in_a_callback_on_one_rank(case, step):
    def energy(now, time, velocity):
        if IS_LAST and now == step:
            raise ZeroDivisionError("mine")
        return case.integrate(case.differentiate(velocity)).sum(), velocity
    for call in (case.gradient, case.run):
        with pytest.raises(on_last(ZeroDivisionError, nekadj.RunError),
                           match=on_last("^mine$", "on rank 2: ZeroDivisionError: mine")):
            call(objective=nekadj.OverSteps(energy, range(13)))


@pytest.mark.parametrize("action", ["run", "close"])
def test_a_callback_cannot_run_or_close_its_own_case(case, action):
    with pytest.raises(nekadj.InputError, match="a callback cannot"):
        case.gradient(objective=lambda velocity: getattr(case, action)())


def test_ctrl_c_on_one_rank_stops_all(case):
    calls = []

    def interrupt(step, time, velocity):
        calls.append(step)
        if IS_LAST and step == 5:
            os.kill(os.getpid(), signal.SIGINT)
        return 0, None
    with pytest.raises(KeyboardInterrupt):
        case.gradient(objective=nekadj.OverSteps(interrupt))
    assert calls[-1] == 5


def test_a_closed_case():
    case = nekadj.Case.from_text(CASE, comm=COMM)
    case.close()
    case.close()
    for call in (case.run, case.gradient, case.eigen, lambda: case.project(case.initial)):
        with pytest.raises(nekadj.InputError, match="the case is closed"):
            call()


@pytest.mark.parametrize("message, opening", {
    "missing.par: No such file": lambda: nekadj.Case("missing.par", comm=COMM),
    "<text>:3: .*did you mean 'dt'": lambda: nekadj.Case.from_text(
        "[GENERAL]\nnumSteps = 1\ndtt = 1", comm=COMM),
    "--set GENERAL.dt=fast": lambda: nekadj.Case.from_text(CASE, {"GENERAL.dt": "fast"}, comm=COMM),
    "an override must be": lambda: nekadj.Case.from_text(CASE, {"a.b": on_last({}, 1)}, comm=COMM),
    "NUL character": lambda: nekadj.Case.from_text(CASE + "\0", comm=COMM),
    "path must be": lambda: nekadj.Case(3, comm=COMM),
    "comm must be a communicator": lambda: nekadj.Case.from_text(CASE, comm=MPI.COMM_NULL),
}.items())
def test_a_case_that_cannot_be_opened(message, opening):
    with pytest.raises(nekadj.InputError, match=message):
        opening()


def test_a_gradient_needs_an_objective():
    with nekadj.Case.from_text(CASE, {"OBJECTIVE.type": None}, comm=COMM) as case:
        assert np.isnan(case.run(force=case.initial).objective)
        with pytest.raises(nekadj.InputError, match=r"needs an \[OBJECTIVE\]"):
            case.gradient()
        assert case.gradient(objective=lambda u: (0, u)).gradient["lidSpeed"] > 0
