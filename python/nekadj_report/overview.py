"""The section that says what was run, how it ended and what it found."""
import math
from typing import Iterator

import numpy as np

from nekadj import Folder
from nekadj.folder import Json

from .content import Facts, Item, Listing, Notice

RUN = {"steps": "steps", "time": "final time", "horizon": "horizon",
       "reversed_steps": "steps reversed", "elements": "elements", "order": "order",
       "ranks": "ranks", "solver": "solver", "kinetic_energy": "kinetic energy",
       "objective": "objective", "growth": "energy growth", "period": "period",
       "spanwise": "spanwise wavenumber", "base_residual": "residual of the base flow"}
NEWTON = {"iterations": "Newton's iterations", "residual": "Newton's residual"}


def status(summary: Json) -> Iterator[Item]:
    if not summary or summary["status"] == "running":
        yield Notice("The run has not ended: it is under way, or it was killed.", "bad")
    elif summary["status"] == "suspended":
        yield Notice("The run was suspended. --resume continues it.")
    elif summary["status"] != "done":
        yield Notice(f"The run failed: {summary.get('error', 'it gave no reason')}", "bad")


def derivatives(gradient: Json) -> Iterator[tuple[str, float]]:
    for name, value in gradient.items():
        if name == "parameters":
            yield from ((f"derivative by {each}", value[each]) for each in value)
        elif name == "signals":
            yield from ((f"gradient norm, {each}", math.hypot(*np.array(value[each], float)))
                        for each in value)
        elif isinstance(value, dict):
            yield f"gradient norm, {name}", value["norm"]
        else:
            yield f"derivative by {name}", value


def section(folder: Folder) -> Iterator[Item]:
    if not folder.holds_run:
        return
    summary = folder.summary
    yield from status(summary)
    yield Facts([*((label, summary[key]) for key, label in RUN.items() if key in summary),
                 *((label, summary["steady"][key]) for key, label in NEWTON.items()
                   if key in summary.get("steady", {})),
                 *((f"term {name}", value) for name, value in summary.get("terms", {}).items()),
                 *derivatives(summary.get("gradient", {}))])
    if case := folder.text("case.par"):
        yield Listing("The case as it was run", case)
