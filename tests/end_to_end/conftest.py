import pytest

from harness import Runner
from nek_formats import Re2


@pytest.fixture
def run(tmp_path):
    return Runner(tmp_path)


@pytest.fixture
def run_on(run, tmp_path):
    """Sets up a case on a mesh, which it finds as CASE.re2."""
    def run_on(mesh, *overrides, **how):
        (tmp_path / "my case.re2").write_bytes(mesh.to_bytes() if isinstance(mesh, Re2) else mesh)
        case = tmp_path / "my case.par"
        case.write_text("[GENERAL]\ndt = 5e-3\nnumSteps = 0\n[VELOCITY]\nviscosity = 0.05\n")
        return run(case, *overrides, **how)
    return run_on
