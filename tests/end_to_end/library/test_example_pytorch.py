"""A file of its own, so that CTest lists it as skipped where there is no PyTorch."""
import re
from importlib.util import find_spec

import pytest

from library.hosting import ROOT, python


@pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed (python3-torch)")
def test_the_network_learns_the_force(tmp_path):
    losses = re.findall(r"loss (\S+)", python(tmp_path, ROOT / "examples/train_forcing.py"))
    assert float(losses[-1]) < float(losses[0]) / 100
