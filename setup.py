"""Builds the shared library with CMake, for pip. The variable CMAKE_ARGS can give it options."""
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class BuildLibrary(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        if getattr(self, "editable_mode", False):
            raise SystemExit("nekadj has no editable install: put build/python on the PYTHONPATH")
        build, package = Path(self.build_temp), Path(self.build_lib) / "nekadj"
        subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DBUILD_TESTING=OFF",
                        *shlex.split(os.environ.get("CMAKE_ARGS", ""))], check=True)
        subprocess.run(["cmake", "--build", build, "--target", "nekadj_shared",
                        "--parallel", str(len(os.sched_getaffinity(0)))], check=True)
        shutil.copytree(build / "python/nekadj", package, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("*.out", "CMakeLists.txt"))


# The usual folder, build/, is CMake's, and a checkout is left as it was found.
with tempfile.TemporaryDirectory(prefix="nekadj-") as scratch:
    setup(version=re.findall(r"project\(nekadj VERSION (\S+)",
                             (ROOT / "CMakeLists.txt").read_text())[0],
          ext_modules=[Extension("nekadj.libnekadj", [])], cmdclass={"build_ext": BuildLibrary},
          options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch}})
