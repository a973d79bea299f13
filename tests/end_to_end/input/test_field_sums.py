"""Sums of stored fields, and their factors as controls."""
import shutil

import h5py
import numpy as np
import pytest

from harness import Runner, at_step

CASE = """
[GENERAL]
polynomialOrder = 4
dt = 0.01
numSteps = 5
[PARAMETERS]
eps = 0.3
gain = 2*eps + lid
lid = 0.5
aim = 0.7
[MESH]
elements = 3, 2
[VELOCITY]
viscosity = 0.05
"""
VECTORS = {"eps.h5": ("x*(1 - x)*y", "0"), "b.h5": ("sin(2*y)*x*(1 - x)", "x^2*y*(1 - y)")}
A, B = "file(eps.h5)", "file(b.h5:/initial/velocity)"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    (folder / "a.par").write_text(CASE)
    for name, vector in VECTORS.items():
        result = Runner(folder)(folder / "a.par", "GENERAL.numSteps=0",
                                "VELOCITY.initial=" + ", ".join(vector))
        shutil.move(result.folder / "fields.h5", folder / name)
        shutil.rmtree(result.folder)
    return folder


@pytest.fixture
def case(stored, tmp_path):
    """In a folder whose parentheses do not pair up."""
    return shutil.copytree(stored, tmp_path / "1) first") / "a.par"


def typed(text):
    """The same sum as expressions."""
    return ", ".join(text.replace(A, f"({a})").replace(B, f"({b})")
                     for a, b in zip(*VECTORS.values()))


@pytest.mark.parametrize("text,factors", [
    (f"{A} + eps*{B}", (1, 0.3)), (f"-{A}", (-1, 0)),
    (f"{B}*2^-2/eps - -1e-1 * {A}", (0.1, 1 / 1.2)),
    (f"(1 - eps)*({A} - 2*FILE (b.h5 int))/max(2, eps > 1) + {A}", (1.35, -0.7))])
def test_sums_as_people_write_them(run, case, text, factors):
    """The case as it was run means the same."""
    first = run(case, "GENERAL.numSteps=0", f"VELOCITY.initial={text}")
    expected = sum(factor * first.field("/final/velocity", case.parent / name)
                   for factor, name in zip(factors, VECTORS))
    for result in first, run(first.folder / "case.par"):
        np.testing.assert_allclose(result.field("/initial/velocity"), expected, rtol=0, atol=1e-14)


def everywhere(spell):
    return ["VELOCITY.initial=" + spell(f"{A} + eps*{B}"),
            "VELOCITY.force=" + spell(f"-{B}*gain^2"),
            "BOUNDARY.ymax=velocity(" + spell(f"lid*{A} - {B}/gain") + ")",
            "OBJECTIVE.target=" + spell(f"sin(aim)*({A} + eps*{B})"), "OBJECTIVE.type=tracking",
            "ADJOINT.controls=eps, lid, aim"]


@pytest.mark.parametrize("method,ranks", [("discrete", 3), ("continuous", 1)])
def test_factors_have_the_derivatives_of_the_same_expressions(run, case, method, ranks):
    summed, expected = (
        run(case, *everywhere(spell), f"ADJOINT.method={method}", ranks=count).summary
        for spell, count in ((str, ranks), (typed, 1)))
    assert summed["objective"] == pytest.approx(expected["objective"], rel=1e-12)
    slopes = expected["gradient"]["parameters"]
    assert len(slopes) == 3 and min(map(abs, slopes.values())) > 1e-5
    assert summed["gradient"]["parameters"] == pytest.approx(slopes, rel=1e-11, abs=0)


def test_check_confirms_them(run, case):
    assert run(case, *everywhere(str), command="check").summary["check"]["relative_error"] < 1e-8


def test_optimize_finds_a_factor_and_its_optimum_runs(run, case):
    goal = ["OUTPUT.probes=(0.3, 0.4), (0.6, 0.8)"]
    twin = run(case, *goal, f"VELOCITY.initial={A} - 0.8*{B}")
    best = run(case, *goal, f"VELOCITY.initial={A} + eps*{B}", "OBJECTIVE.type=tracking",
               f"OBJECTIVE.target={twin.folder}/history.csv", "ADJOINT.controls=eps",
               command="optimize", ranks=3)
    np.testing.assert_allclose(run(best.folder / "optimum.par").field("/initial/velocity"),
                               twin.field("/initial/velocity"), rtol=0, atol=1e-6)


@pytest.mark.parametrize("key,name", [
    ("VELOCITY.initial={}", "the initial velocity"), ("VELOCITY.force={}", "the force"),
    ("BOUNDARY.ymax=velocity({})", "the velocity on 'ymax'"),
    ("OBJECTIVE.target={}", "the target")])
def test_a_resume_notices_a_term_even_if_its_factor_is_zero(run, case, key, name):
    def keys(text):
        return ["PARAMETERS.eps=0", "ADJOINT.controls=eps", "OBJECTIVE.type=tracking",
                "OBJECTIVE.target=1, 0", key.format(text)]

    suspended = run(case, *keys(f"{A} + eps*{B}"), expect=75, **at_step(2))
    assert "and is now" in run.resume(suspended, case, *keys(f"{A} + 2*eps*{B}"), expect=2).stderr
    shutil.copy(case.parent / "b.h5", case.parent / "moved.h5")
    with h5py.File(case.parent / "b.h5", "r+") as file:
        file["/initial/velocity"][...] *= 2
    refused = run.resume(suspended, case, *keys(f"{A} + eps*{B}"), expect=2)
    assert f"the stored field 2 of {name} has changed" in refused.stderr
    moved = run.resume(suspended, case, *keys(f"{A}+eps*file(moved.h5)"))
    assert moved.summary["status"] == "done"


def test_a_new_run_spares_every_term(run, case):
    failed = run(case, "BOUNDARY.ymax=velocity(sqrt(0.035 - t), 0)", "GENERAL.writeInterval=1",
                 expect=1)
    frame = failed.folder / "fields00001.h5"
    refused = run(case, f"VELOCITY.force={A} - file({frame})/2 + {B}", out=failed.folder,
                  flags=["--fresh"], ranks=3, expect=2)
    assert f"would remove {frame}, which its own case needs" in refused.stderr and frame.exists()


@pytest.mark.parametrize("text,message", [
    (f"{A} + eps*file(none.h5)", "/none.h5: No such file"),
    (" + ".join([f"1.7e308*{B}"] * 5), "the sum is not finite")])
def test_a_term_that_cannot_be_loaded_is_refused_with_its_line(run, case, text, message):
    case.write_text(f"{CASE}initial = {text}\n")
    refused = run(case, ranks=3, expect=2).stderr
    assert "a.par:15: initial: " in refused and refused.count(message) == 1, refused
