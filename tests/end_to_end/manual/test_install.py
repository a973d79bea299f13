"""What `cmake --install` gives works outside the checkout, also once the prefix has been moved."""
import os
import subprocess
from pathlib import Path

import pytest

from harness import HERE, SHIPPED, Result

CONSUMER = """cmake_minimum_required(VERSION 3.21)
project(outside C)
find_package(nekadj-checkpoint REQUIRED)
add_executable(ode "{source}")
target_link_libraries(ode PRIVATE nekadj::checkpoint m)
"""


def call(folder, *words):
    return subprocess.run(words, cwd=folder, check=True, stdout=subprocess.PIPE, text=True,
                          timeout=240).stdout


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
