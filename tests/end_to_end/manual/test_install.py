"""What `cmake --install` and pip give works outside the checkout, also once the prefix has been
moved. scripts/test-installs does it in full, with the Debian package too."""
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness import HERE, SHIPPED, Result

CONSUMER = """cmake_minimum_required(VERSION 3.21)
project(outside C)
find_package(nekadj-checkpoint REQUIRED)
add_executable(ode "{source}")
target_link_libraries(ode PRIVATE nekadj::checkpoint m)
"""

GRADIENT = """import nekadj
with nekadj.Case(nekadj.CASES / "cavity.par", {"GENERAL.numSteps": 5}) as case:
    print(case.gradient().objective, nekadj.__file__)
"""


def call(folder, *words, **environment):
    return subprocess.run(words, cwd=folder, check=True, stdout=subprocess.PIPE, text=True,
                          timeout=240, env={**os.environ, "PYTHONPATH": "", **environment}).stdout


def assert_takes_the_gradient(run, python, place, **environment):
    objective, module = call(run.folder, python, "-c", GRADIENT, **environment).split(" ", 1)
    wanted = run("cavity.par", "GENERAL.numSteps=5").summary["objective"]
    assert float(objective) == pytest.approx(wanted, rel=1e-12) and module.startswith(str(place))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    call(folder, "cmake", "--install", Path(os.environ["NEKADJ"]).parent, "--prefix", "first")
    return (folder / "first").rename(folder / "a prefix")


def test_every_case_is_there(prefix):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*")
                if ".out" not in str(path.relative_to(folder)) and path.name != "CMakeLists.txt"}
    assert files(prefix / "share/nekadj/cases") == files(SHIPPED)


def test_a_case_with_a_mesh_runs_and_is_reported(prefix, tmp_path):
    call(tmp_path, prefix / "bin/nekadj", prefix / "share/nekadj/cases/cylinder.par",
         "--set", "GENERAL.stopAt=numSteps", "--set", "GENERAL.numSteps=2")
    assert Result(tmp_path / "cylinder.out").summary["status"] == "done"
    page = Path(call(tmp_path, prefix / "bin/nekadj-report", "cylinder.out").strip())
    assert "data:image/png" in page.read_text()


def test_another_project_finds_the_checkpoint_library(prefix, tmp_path):
    source = HERE.parent.parent / "checkpoint/examples/ode.c"
    (tmp_path / "CMakeLists.txt").write_text(CONSUMER.format(source=source))
    call(tmp_path, "cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    call(tmp_path, "cmake", "--build", "build")
    call(tmp_path, "build/ode")


def test_the_python_package_is_where_the_prefixs_python_looks(prefix, run):
    site = prefix / "lib/python{}.{}/site-packages".format(*sys.version_info)
    assert_takes_the_gradient(run, sys.executable, site, PYTHONPATH=str(site))


def test_the_library_exports_its_header_and_nothing_else(prefix, tmp_path):
    library, = prefix.glob("lib*/**/libnekadj.so.0")
    exported = call(tmp_path, "nm", "-D", "--defined-only", "--just-symbols", library).split()
    header = (prefix / "include/nekadj/nekadj.h").read_text()
    assert set(exported) == set(re.findall(r"^\w[^(\n]*\b(nekadj_\w+)\(", header, re.MULTILINE))


def test_the_c_example_builds_by_cmake_and_by_pkg_config(prefix, tmp_path):
    examples = prefix / "share/doc/nekadj/examples"
    call(tmp_path, "cmake", "-S", examples, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    call(tmp_path, "cmake", "--build", "build")
    text = call(tmp_path, os.environ["MPIEXEC"], "-n", "3", "build/embed")
    found = sorted(re.findall(r"group (\d): a lid at (\S+) gives an energy of (\S+)", text))
    assert [float(energy) for _, _, energy in found] == [0.005, 0.01]

    (tmp_path / "prefix").symlink_to(prefix)
    listing, = (tmp_path / "prefix").glob("lib*/**/nekadj.pc")
    flags = call(tmp_path, "pkg-config", "--cflags", "--libs", listing)
    call(tmp_path, "cc", examples / "embed.c", *shlex.split(flags), "-lm", "-o", "embed")
    assert found[0][1] in call(tmp_path, "./embed", LD_LIBRARY_PATH=str(listing.parent.parent))


def test_pip_builds_the_package(run, tmp_path):
    """Without optimization, which compiles three times as fast."""
    call(tmp_path, sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    call(tmp_path, "venv/bin/python", "-m", "pip", "install", "--no-build-isolation", "--no-index",
         HERE.parent.parent, CMAKE_ARGS="-DCMAKE_BUILD_TYPE=None")
    assert_takes_the_gradient(run, "venv/bin/python", tmp_path / "venv")
    assert call(tmp_path, "venv/bin/nekadj-report", "run 1").endswith("report.html\n")
