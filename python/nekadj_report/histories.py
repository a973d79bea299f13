"""The section of histories: the energy, the step, probes, forces, fluxes and the adjoint's norm."""
from dataclasses import dataclass
from typing import Iterator

import numpy as np

from nekadj import Folder
from nekadj.arrays import Array

from . import style
from .content import Item, Picture

LEGEND_ENTRIES = 8
START_UP_STATES = 5  # their pulse of pressure would flatten the rest of a curve


@dataclass
class Panel:
    label: str
    time: Array
    curves: dict[str, Array]
    scale: str = "linear"


def panels_of(history: dict[str, Array]) -> Iterator[Panel]:
    time, energy, step = history["time"], history["kinetic_energy"], history["dt"]
    yield Panel("kinetic energy", time, {"": energy}, style.scale_for(energy))
    yield Panel("CFL number", time, {"": history["cfl"]}, style.scale_for(history["cfl"]))
    if np.ptp(step) > 1e-6 * step[0]:
        yield Panel("time step", time, {"": step})
    skipped = START_UP_STATES if len(time) > 10 * START_UP_STATES else 0
    for label, prefix, endings in (("velocity at the probes", "probe", ("_u", "_v", "_w")),
                                   ("pressure at the probes", "probe", ("_p",)),
                                   ("temperature at the probes", "probe", ("_temp",)),
                                   ("force", "force_", ("",)), ("flux", "flux_", ("",)),
                                   ("driving force", "driving_force", ("",))):
        curves = {name: values for name, values in history.items()
                  if name.startswith(prefix) and name.endswith(endings)}
        if curves:
            yield Panel(label, time[skipped:],
                        {name: values[skipped:] for name, values in curves.items()})


def section(folder: Folder) -> Iterator[Item]:
    history, adjoint = folder.table("history.csv"), folder.table("adjoint.csv")
    panels = list(panels_of(history)) if len(history.get("time", ())) > 1 else []
    caption = "Each step of the first sweep, in the case's own units."
    if adjoint:
        norm = adjoint["norm"]
        panels.insert(1, Panel("norm of the adjoint", adjoint["time"], {"": norm},
                               style.scale_for(norm)))
        caption += " The adjoint runs from right to left."
    if not panels:
        return
    figure, all_axes = style.new_charts(len(panels))
    for axes, panel in zip(all_axes, panels):
        for name, values in panel.curves.items():
            # A diverged run's last values would overflow the axis.
            axes.plot(panel.time, np.where(np.abs(values) < 1e100, values, np.nan),
                      label=style.plain(name), marker="o" if len(values) < 30 else "")
        axes.set(xlabel="time", ylabel=panel.label, yscale=panel.scale)
        if "" not in panel.curves and len(panel.curves) <= LEGEND_ENTRIES:
            axes.margins(y=0.05 + 0.04 * len(panel.curves))
            axes.legend(ncols=1 + (len(panel.curves) > 3), fontsize="x-small")
    yield Picture("histories", figure, caption)
