"""The fates of the seeds of cases/minimal-seed.par, and the weakest seed that lasts."""
from dataclasses import dataclass

import numpy as np

from nekadj import Folder, InputError
from nekadj.arrays import Array
from nekadj_report import maps, style
from nekadj_report.plane import open_plane

SPAN = 20  # a time in which at least one crest and one trough pass the probe
LASTING = 0.1  # half the amplitude of the lasting wave


@dataclass
class Fate:
    folder: Folder
    energy: float
    time: Array
    amplitude: Array


def read_fate(folder: Folder) -> Fate:
    """Of a long run from a seed, which is the initial field less the laminar flow."""
    with open_plane(folder) as plane:
        seed = plane.fields.file["/initial/velocity"][:]
        seed[:, 0] -= 1 - plane.fields.file["/mesh/points"][:, 1]**2
        energy = float((plane.fields.file["/mesh/mass"][:] @ seed**2).sum() / 2)
    history = folder.table("history.csv")
    spans = np.array_split(np.arange(len(history["time"])), max(1, history["time"][-1] // SPAN))
    return Fate(folder, energy, np.array([history["time"][span].mean() for span in spans]),
                np.array([abs(history["probe1_v"][span]).max() for span in spans]))


def draw(*long_runs: Folder) -> style.Figure:
    fates = [read_fate(folder) for folder in long_runs]
    lasting = [fate for fate in fates if fate.amplitude[-1] > LASTING]
    if not lasting:
        raise InputError("no seed leads to a lasting wave")
    weakest = min(lasting, key=lambda fate: fate.energy)
    figure, (curves, seed, spare, wave) = style.new_figure(4, 2, 2.1)
    spare.remove()
    curves.set_subplotspec(curves.get_gridspec()[:, 0])
    for fate in sorted(fates, key=lambda fate: -fate.energy):
        curves.semilogy(fate.time, fate.amplitude, label=f"{fate.energy:.1e}")
    curves.set(xlabel="time", ylim=(1e-4, 0.4), title="The amplitude of v on the center line")
    curves.legend(title="the seed's energy", loc="lower right")
    with open_plane(weakest.folder) as plane:
        maps.draw_scalar(seed, plane, plane.image("/initial/velocity")[..., 1],
                         f"v of the seed of energy {weakest.energy:.1e}")
        maps.draw_scalar(wave, plane, plane.image("/final/velocity")[..., 1],
                         f"v of its wave at time {plane.fields.file.attrs['time']:g}")
    return figure
