"""The section on signals: a search's best values, and the derivatives by them."""
from typing import Iterator

import numpy as np

from nekadj import Folder

from . import style
from .content import Item, Notice, Picture

SIGNALS_SHOWN = 8
MARKED_KNOTS = 60  # more would hide the curve


def section(folder: Folder) -> Iterator[Item]:
    found = {"best": folder.summary.get("optimize", {}).get("signals", {}),
             "derivative by": folder.summary.get("gradient", {}).get("signals", {})}
    names = list({**found["best"], **found["derivative by"]})
    curves = {f"{label} {name}": np.array(signals[name], float) for name in names[:SIGNALS_SHOWN]
              for label, signals in found.items() if name in signals}
    if not curves:
        return
    figure, panels = style.new_figure(len(curves), 2, 2.8)
    for axes, (label, values) in zip(panels, curves.items()):
        axes.plot(np.arange(1, len(values) + 1), values, markersize=3.5,
                  marker="o" if len(values) <= MARKED_KNOTS else "")
        axes.set(xlabel="knot", ylabel=style.plain(label))
        style.whole_ticks(axes.xaxis)
    yield Picture("signals", figure, "The signals that are controls, knot by knot. The knots lie "
                  "evenly in time over a signal's window.")
    if names[SIGNALS_SHOWN:]:
        yield Notice(f"summary.json also holds the signals {', '.join(names[SIGNALS_SHOWN:])}.")
