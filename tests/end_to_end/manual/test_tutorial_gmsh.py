"""A file of its own, so that CTest lists this tutorial as skipped where there is no Gmsh."""
import re
import shutil

import pytest

from harness import Result
from test_tutorial import blocks, paste


@pytest.mark.skipif(not shutil.which("gmsh"), reason="Gmsh is not installed (gmsh)")
def test_own_mesh(tmp_path):
    text, printed = paste("own-mesh.md", tmp_path)
    flow, first, faster = (Result(tmp_path / f"{name}.out")
                           for name in ("bump-flow", "bump", "bump-faster"))
    heading, results = blocks(text, "")
    assert printed.startswith(heading)

    drag, gradient = first.summary["objective"], first.summary["gradient"]
    peak, higher = gradient["parameters"]["peak"], faster.summary["objective"]
    quoted = re.findall(r"(\S+e\S\d+)(?:  by (\w+))?$", results, re.MULTILINE)
    assert {name: float(value) for value, name in quoted} == pytest.approx(
        {"": drag, "peak": peak, "viscosity": gradient["viscosity"],
         "shape": gradient["shape"]["norm"]}, rel=1e-6)
    for figure in (f"{flow.table('history.csv')['force_bump_x'][-1]:.4f}", f"{higher:.6f}",
                   f"{higher - drag:.6f}", f"{peak / 1000:.6f}"):
        assert figure in text
    assert 'alt="gradient-normal"' in (first.folder / "report.html").read_text()
