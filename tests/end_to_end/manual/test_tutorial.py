"""Runs the commands of the tutorials as they are written, and checks what the pages say."""
import os
import re
import subprocess
import sys

import pytest

from harness import HERE, Result

ROOT = HERE.parent.parent


def blocks(text, language):
    """The contents of a page's fenced blocks in that language. What is printed has none."""
    return [body for name, body in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL)
            if name == language]


def paste(page, folder):
    """Runs a page's shell commands in a stand-in for the build folder. Returns text and output."""
    text = (ROOT / "docs/tutorials" / page).read_text()
    (folder / "nekadj").symlink_to(os.environ["NEKADJ"])
    (folder / "nekadj-report").symlink_to(ROOT / "python/nekadj-report")
    done = subprocess.run(["sh", "-ec", "".join(blocks(text, "sh"))],
                          cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return text, done.stdout


def test_a_first_gradient(tmp_path):
    text, _ = paste("first-gradient.md", tmp_path)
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


def test_from_python(tmp_path):
    text = (ROOT / "docs/tutorials/from-python.md").read_text()
    done = subprocess.run([sys.executable, "-c", "".join(blocks(text, "python"))],
                          cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "".join(blocks(text, ""))), done.stderr
