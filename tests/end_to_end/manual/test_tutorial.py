"""Runs the commands of the first tutorial as they are written, and checks what it says."""
import os
import re
import subprocess

import pytest

from harness import HERE, Result

ROOT = HERE.parent.parent


def test_the_tutorial(tmp_path):
    text = (ROOT / "docs/tutorials/first-gradient.md").read_text()
    (tmp_path / "nekadj").symlink_to(os.environ["NEKADJ"])
    (tmp_path / "nekadj-report").symlink_to(ROOT / "python/nekadj-report")
    done = subprocess.run(["sh", "-ec", "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))],
                          cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    first, faster, small, optimized = (Result(tmp_path / f"{name}.out")
                                       for name in ("lid", "faster", "small", "lid.optimize"))

    energy, gradient = first.summary["objective"], first.summary["gradient"]
    speed, higher = gradient["parameters"]["speed"], faster.summary["objective"]
    for figure in (f"{energy:.7f}", f"{higher:.7f}", f"{higher - energy:.7f}",
                   f"{speed / 1000:.7f}"):
        assert figure in text
    quoted = re.findall(r"(\S+)  by (\w+)", text)
    assert {name: float(value) for value, name in quoted} == pytest.approx(
        {"speed": speed, "viscosity": gradient["viscosity"],
         "initial": gradient["initial"]["norm"]}, rel=1e-8)

    assert small.gradient.tobytes() == first.gradient.tobytes()
    assert (small.summary["checkpoint"]["replayed_steps"]
            > first.summary["checkpoint"]["replayed_steps"])
    assert optimized.table("iterations.csv")["speed"][-1] == pytest.approx(1, abs=1e-4)
    page = (small.folder / "report.html").read_text()
    assert all(f'alt="{name}"' in page for name in ("schedule", "check", "optimizer"))
