"""The section on signals: their values, or a search's best ones, and the derivatives by them."""
from typing import Iterator

import numpy as np

from nekadj import Folder

from . import style
from .content import Item, Notice, Picture

SIGNALS_SHOWN = 8
MARKED_KNOTS = 60  # more would hide the curve


def section(folder: Folder) -> Iterator[Item]:
    given, search = folder.summary.get("signals", {}), folder.summary.get("optimize", {})
    found = {"best": search.get("signals", {}),
             "signal": {} if search else {name: each["values"] for name, each in given.items()},
             "derivative by": folder.summary.get("gradient", {}).get("signals", {})}
    names = list({name: None for signals in found.values() for name in signals})
    curves = [(label, name, np.array(signals[name], float)) for name in names[:SIGNALS_SHOWN]
              for label, signals in found.items() if name in signals]
    if not curves:
        return
    figure, panels = style.new_figure(len(curves), 2, 2.8)
    for axes, (label, name, values) in zip(panels, curves):
        # A search that has not ended has not said where its knots lie.
        window = given.get(name, {}).get("window")
        first, last = window or (1, len(values))
        axes.plot(np.linspace(first, last, len(values)), values, markersize=3.5,
                  marker="o" if len(values) <= MARKED_KNOTS else "")
        axes.set(xlabel="time" if window else "knot", ylabel=style.plain(f"{label} {name}"))
        if label == "best":
            style.draw_limits(axes, search.get("bounds", {}).get(name, {}))
    yield Picture("signals", figure, "The signals that are controls, at their knots."
                  + ("bounds" in search) * " Dashed lines are their bounds.")
    if names[SIGNALS_SHOWN:]:
        yield Notice(f"summary.json also holds the signals {', '.join(names[SIGNALS_SHOWN:])}.")
