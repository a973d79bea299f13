"""SciPy's optimizer drives the program through its files, as a driver in any language could.

    python3 scipy_optimize.py CASE.par lidSpeed=1:0:2 viscosity=0.02:0.001:0.1

Each control is a parameter of the case, or its viscosity, as NAME=START:LOWEST:HIGHEST. The result
is printed as JSON.
"""
import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple, Sequence

from scipy.optimize import minimize


class Control(NamedTuple):
    name: str
    start: float
    lowest: float
    highest: float

    @property
    def span(self) -> float:
        return self.highest - self.lowest


def control(text: str) -> Control:
    name, numbers = text.split("=")
    start, lowest, highest = map(float, numbers.split(":"))
    if not lowest <= start <= highest or lowest == highest:
        raise argparse.ArgumentTypeError(f"{text}: the start must lie between two bounds")
    return Control(name, start, lowest, highest)


def evaluate(command: list[str], values: dict[str, float]) -> tuple[float, dict[str, float]]:
    """One run: the objective, and its derivatives by names in lower case."""
    options = ["--quiet", "--set", "ADJOINT.controls=" + ",".join(values)]
    for name, value in values.items():
        section = "VELOCITY" if name.lower() == "viscosity" else "PARAMETERS"
        options += ["--set", f"{section}.{name}={value!r}"]
    with tempfile.TemporaryDirectory(dir=".") as folder:
        code = subprocess.run([*command, *options, "--out", folder]).returncode
        if code != 0:
            sys.exit(f"nekadj exited with {code} at {values}")
        summary = json.loads(Path(folder, "summary.json").read_text())
    if "gradient" not in summary:
        sys.exit("the case has no [OBJECTIVE]")
    gradient = {**summary["gradient"], **summary["gradient"].get("parameters", {})}
    return summary["objective"], {name.lower(): value for name, value in gradient.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case")
    parser.add_argument("controls", nargs="+", type=control)
    parser.add_argument("--nekadj", default="nekadj", help="such as 'mpirun -n 4 build/nekadj'")
    arguments = parser.parse_args()
    controls: list[Control] = arguments.controls
    command = [*shlex.split(arguments.nekadj), arguments.case]

    # SciPy sees each control as a share of its span, so that their units do not matter.
    def values(shares: Sequence[float]) -> dict[str, float]:
        return {c.name: c.lowest + float(share) * c.span for c, share in zip(controls, shares)}

    def objective(shares: Sequence[float]) -> tuple[float, list[float]]:
        value, gradient = evaluate(command, values(shares))
        return value, [gradient[c.name.lower()] * c.span for c in controls]

    result = minimize(objective, [(c.start - c.lowest) / c.span for c in controls], jac=True,
                      method="L-BFGS-B", bounds=[(0, 1)] * len(controls),
                      options={"ftol": 1e-15, "gtol": 1e-9})
    print(json.dumps({"objective": float(result.fun), "controls": values(result.x),
                      "runs": result.nfev, "message": str(result.message)}, indent=2))


if __name__ == "__main__":
    main()
