"""The section that sets what the probes read beside the measurements that they are to match."""
import re
from pathlib import Path
from typing import Iterator

import numpy as np

from nekadj import Folder, InputError, read_probes
from nekadj.arrays import Array

from . import style
from .case_keys import read_case
from .content import Item, Notice, Picture

TABLE = re.compile(r"(?:file\s*\(\s*)?(.*\.csv)\s*\)?", re.IGNORECASE)
PROBES_SHOWN = 5
POINTS_SHOWN = 5000


def readings_of(history: dict[str, Array]) -> Array:
    """As steps x probes x components."""
    probes = sum(bool(re.fullmatch(r"probe\d+_u", name)) for name in history)
    letters = [letter for letter in "uvw" if f"probe1_{letter}" in history]
    return np.transpose([[history[f"probe{probe + 1}_{letter}"] for letter in letters]
                         for probe in range(probes)], (2, 0, 1))


def draw_probe(axes: style.Axes, time: Array, readings: Array, times: Array,
               measured: Array) -> None:
    for letter, color, curve, dots in zip("uvw", style.COLORS, readings.T, measured.T):
        if np.isfinite(dots).any():
            axes.plot(time, curve, color=color, label=letter)
            axes.plot(times, dots, "o", color=color, markersize=3, fillstyle="none")
    axes.legend()


def fit(time: Array, readings: Array, table: Path) -> Item:
    times, measured = read_probes(table, *readings.shape[1:])
    if len(time) > 1:  # or else the flow is steady, and the table's one row may have any time
        slack = 1e-6 * np.ptp(time) / len(time)
        within = (time[0] - slack <= times) & (times <= time[-1] + slack)
        times, measured = times[within], measured[within]
    computed = np.apply_along_axis(lambda curve: np.interp(times, time, curve), 0, readings)
    known = np.isfinite(measured)
    if not known.any():
        return Notice(f"{table.name} has no reading within the run.")
    squares = np.where(known, (computed - measured)**2, 0)
    probes = np.flatnonzero(known.any((0, 2)))
    ranked = probes[np.argsort(-squares.sum((0, 2))[probes])] if len(time) > 1 else probes[:0]
    shown = ranked[np.unique(np.linspace(0, len(ranked) - 1, min(len(ranked), PROBES_SHOWN),
                                         dtype=int))]
    figure, (parity, *panels) = style.new_charts(1 + len(shown))
    every = 1 + int(known.sum()) // POINTS_SHOWN
    parity.axline((0, 0), slope=1, color=style.GRAY, linewidth=1)
    parity.plot(measured[known][::every], computed[known][::every], "o", markersize=2.5, alpha=0.6)
    parity.set(xlabel="measured", ylabel="computed", title="all readings")
    for axes, probe in zip(panels, shown):
        draw_probe(axes, time, readings[:, probe], times, measured[:, probe])
        axes.set(xlabel="time", title=f"probe {probe + 1}")
    error, size = (np.sqrt(each.sum() / known.sum()) for each in (squares, measured[known]**2))
    return Picture("fit", figure, f"The fit to {table.name}. The RMS of the difference is "
                   f"{error:.3g}, and that of the measurements {size:.3g}." + bool(len(shown)) *
                   " Lines are computed and circles measured, from the worst probe to the best.")


def section(folder: Folder) -> Iterator[Item]:
    targets = [TABLE.fullmatch(keys.get("target", "")) for keys in read_case(folder).values()]
    for table in dict.fromkeys(Path(target[1]) for target in targets if target):
        history = folder.table("history.csv")
        if "probe1_u" not in history:
            return
        # The folder may have been copied to where the table, or the solver's library, is not.
        try:
            yield fit(history["time"], readings_of(history), table)
        except (InputError, ImportError) as error:
            yield Notice(f"The measurements cannot be shown: {error}")
