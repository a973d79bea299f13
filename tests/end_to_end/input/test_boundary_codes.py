"""Nek5000's 'o' is not its 'O', wherever it is written."""
import numpy as np
import pytest

from nek_formats import box

QUICK = True
CASE = """[GENERAL]
polynomialOrder = 3
dt = 5e-3
numSteps = 2
[VELOCITY]
viscosity = 0.05
[BOUNDARY]
v = velocity(y, 0)
"""


@pytest.fixture
def run_with(run, tmp_path):
    def run_with(codes, *overrides, **how):
        (tmp_path / "a.re2").write_bytes(box((2, 2), codes).to_bytes())
        (tmp_path / "a.par").write_text(CASE)
        return run(tmp_path / "a.par", *overrides, **how)
    return run_with


def assert_same_flow(a, b):
    np.testing.assert_array_equal(a.field("/final/velocity"), b.field("/final/velocity"))


def test_type_map_refuses_an_outflow_at_a_given_pressure(run_with):
    types = "VELOCITY.boundaryTypeMap=v, o, W, W"
    assert "write 'O'" in run_with([1, 2, 3, 4], types, expect=2).stderr
    assert_same_flow(run_with([1, 2, 3, 4], types, "BOUNDARY.o=outflow"), run_with("vOWW"))


def test_entry_for_one_outflow_code_spares_the_other(run_with):
    assert_same_flow(run_with("vOWo", "BOUNDARY.o=wall"), run_with("vOWW"))
    assert "'o'" in run_with("vOWo", "BOUNDARY.O=outflow", expect=2).stderr


def test_letter_case_that_means_nothing_is_free(run_with):
    plain = run_with(["v", "O", "W", "SYM"])
    assert_same_flow(run_with([1, 2, 3, 4], "VELOCITY.boundaryTypeMap=V, OUTLET, w, sym"), plain)
    assert_same_flow(run_with(["V", "O", "w", "SYM"]), plain)
