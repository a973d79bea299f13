"""Case files as people type them give the clean file's result, or a message with the line."""
import os
import shutil
import subprocess

import pytest

from harness import HERE

MESH = HERE.parent / "fuzz" / "seeds" / "mesh" / "arch-2d-8-41-text.msh"
CLEAN = """[GENERAL]
dt = 2.5e-3
numSteps = 2
[MESH]
file = mesh.msh
[VELOCITY]
viscosity = 0.5
initial = 0.5*sin(pi*x)*y, 0
[BOUNDARY]
floor = velocity(0.25, 0)
id2 = wall
"""
TYPED = f"""\ufeff# Zürich, 流体 {"x" * 5000} dt = 1
 [general]  ; a comment
\tDT\t=\t2.5D-3 # another
    NUMSTEPS=2

[Mesh]
File = "my meshes/№ 1.msh"
[velocity]
Viscosity = -2
INITIAL = 1/2*SIN(PI*X)*Y, \\
          0
[boundary]
Floor = Velocity ( .25, 0 )
ID2 = WALL""".replace("\n", "\r\n")


@pytest.fixture
def case(tmp_path):
    shutil.copy(MESH, tmp_path / "mesh.msh")
    (tmp_path / "a.par").write_text(CLEAN)
    return tmp_path / "a.par"


def test_a_typed_file(run, case, tmp_path):
    typed = tmp_path / "my cases" / "b c.PAR"
    (typed.parent / "my meshes").mkdir(parents=True)
    (typed.parent / "my meshes" / "№ 1.msh").write_bytes(MESH.read_bytes().replace(b"\n", b"\r\n"))
    typed.write_bytes(TYPED.encode())
    assert run(typed).outcome == run(case).outcome


@pytest.mark.skipif(not os.path.exists("/usr/share/i18n/locales/tr_TR"),
                    reason="the definitions of locales are not installed")
def test_a_locale_with_a_decimal_comma_and_a_dotless_i(run, case, tmp_path):
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr_TR"], check=True)
    turkish = {"LOCPATH": str(tmp_path), "LC_ALL": "tr_TR"}
    assert subprocess.check_output(["locale", "decimal_point"],
                                   env={**os.environ, **turkish}) == b",\n"
    result = run(case, "VELOCITY.INITIAL=0.5*SIN(PI*x)*y, 0", environment=turkish)
    assert result.outcome == run(case).outcome


@pytest.mark.parametrize("old,new,message", [
    ("numSteps = 2", "DT = 1", "a.par:3: duplicate key 'DT' in [GENERAL]; it is also on line 2"),
    ("viscosity = 0.5", "viscosity = 0,5", "a.par:7: viscosity: '0,5' is not one number"),
    ("*y, 0", "*y", "a.par:8: initial: a 2D case needs 2 components, not 1"),
    ("*y, 0", "*y, y=1", "a.par:8: initial: an expression cannot assign"),
    ("(0.25, 0)", "(sqrt(1 - x), 0)", "a.par:10: floor: the x component is not finite at x = 1")])
def test_a_mistake_is_named_with_its_line(run, case, old, new, message):
    case.write_text(CLEAN.replace(old, new))
    assert message in run(case, expect=2).stderr
