"""Runs the Python examples as they are. test_install.py builds and runs the one in C."""
import re

import pytest

from library.hosting import ROOT, python

EXAMPLES = ROOT / "examples"


def numbers(pattern, text):
    return [float(found) for found in re.findall(pattern, text)]


def test_a_prior_mends_the_recovery(tmp_path):
    without, with_prior = numbers(r"(\S+)% wrong", python(tmp_path, EXAMPLES / "recover_field.py"))
    assert with_prior < 10 and with_prior < without / 4


@pytest.mark.parametrize("ranks", [1, 3])
def test_own_objectives_match_differences(tmp_path, ranks):
    text = python(tmp_path, EXAMPLES / "own_objective.py", ranks=ranks)
    adjoint = numbers(r"adjoint (\S+),", text)
    assert len(adjoint) == 2
    assert adjoint == pytest.approx(numbers(r"differences (\S+)", text), rel=1e-7)
