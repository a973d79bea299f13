"""The section on eigenvalues and Floquet multipliers, or on the resolvent's gains."""
from typing import Iterator

import numpy as np

from nekadj import Folder
from nekadj.arrays import Array, as_complex

from . import style
from .case_keys import read_case
from .content import Item, Picture, Table
from .style import Axes

UNSTABLE = {"color": style.RED, "alpha": 0.07, "linewidth": 0}
NUMBERED = 12


def draw_gains(axes: Axes, frequencies: list[float], values: list[float]) -> None:
    axes.plot(*zip(*sorted(zip(frequencies, values))), "o-", markersize=4)
    best = int(np.argmax(values))
    axes.annotate(f"{values[best]:.4g} at {frequencies[best]:g}", (frequencies[best], values[best]),
                  (8, -4), textcoords="offset points")
    axes.set(xlabel="angular frequency", ylabel="gain", yscale=style.scale_for(np.array(values)))
    axes.margins(y=0.12)
    if axes.get_yscale() == "linear":
        axes.set_ylim(bottom=0)


def gains(frequencies: list[float], values: list[float]) -> Iterator[Item]:
    figure, (axes,) = style.new_figure(height=3.8)
    draw_gains(axes, frequencies, values)
    yield Picture("gains", figure, "The largest ratio of a response's norm to its force's.")
    yield Table(["mode", "angular frequency", "gain"],
                [[index, *row] for index, row in enumerate(zip(frequencies, values), 1)])


def draw_numbered(axes: Axes, direct: Array, adjoint: Array) -> None:
    """Points of the complex plane."""
    for label, values, marker in (("direct", direct, "o"), ("adjoint", adjoint, "+")):
        if len(values):
            axes.plot(values.real, values.imag, marker, markersize=9, fillstyle="none", label=label)
    for number, value in enumerate(direct[:NUMBERED], 1):
        axes.annotate(str(number), (value.real, value.imag), (7, 5), textcoords="offset points")


def draw_eigenvalues(axes: Axes, direct: Array, adjoint: Array) -> None:
    """The axes reach from zero, whatever the rounding between an eigenvalue and its adjoint's."""
    draw_numbered(axes, *(values.imag + 1j * values.real for values in (direct, adjoint)))
    size = np.abs(direct).max() or 1.0
    lowest, highest = min(0, direct.real.min()), max(0, direct.real.max())
    room = max(0.4 * (highest - lowest), 1e-6 * size)
    widest = 1.25 * np.abs(direct.imag).max()
    if widest < 0.1 * size:  # real modes stand at the foot of an axis that is as long as the other
        widest = size
    axes.axhline(0, color="black", linewidth=1, label="neutral")
    axes.axhspan(0, highest + room, **UNSTABLE)
    axes.set(xlabel="angular frequency (imaginary part)", ylabel="growth rate (real part)",
             xlim=(min(-0.08 * widest, 1.25 * direct.imag.min()), widest),
             ylim=(lowest - room, highest + room))
    axes.legend(loc="upper center", ncols=3)


def draw_multipliers(axes: Axes, multipliers: Array) -> None:
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 181))
    reach = 1.25 * max(1, np.abs(multipliers).max())
    axes.axhspan(-reach, reach, **UNSTABLE)
    axes.fill(circle.real, circle.imag, facecolor="white", edgecolor="black", linewidth=1)
    draw_numbered(axes, multipliers, multipliers[:0])
    axes.plot(multipliers.real, -multipliers.imag, "o", markersize=9, fillstyle="none",
              color=style.BLUE)
    axes.set(xlabel="real part", ylabel="imaginary part", title="Floquet multipliers", aspect=1,
             xlim=(-reach, reach), ylim=(-reach, reach))


def section(folder: Folder) -> Iterator[Item]:
    summary = folder.summary
    if "gains" in summary:
        yield from gains(summary["frequencies"], summary["gains"])
    if len(summary.get("growths", ())) > 1:
        yield Table(["disturbance", "energy growth"], list(enumerate(summary["growths"], 1)))
    direct = folder.eigenvalues
    if not len(direct):
        return
    multipliers = np.exp(direct * summary["horizon"])
    floquet = read_case(folder).get("modes", {}).get("baseflow", "").lower() == "evolving"
    figure, panels = style.new_figure(1 + floquet, height=3.8)
    draw_eigenvalues(panels[-1], direct, as_complex(summary.get("adjoint_eigenvalues", ())))
    caption = "The leading eigenvalues. A mode above the neutral line grows."
    if floquet:
        draw_multipliers(panels[0], multipliers)
        panels[1].set_title("Floquet exponents")
        caption = ("Each mode's factor over one period, with its conjugate, and its mean rate. A "
                   "mode outside the unit circle, and above the neutral line, grows.")
    yield Picture("spectrum", figure, caption)
    yield Table(["mode", "growth rate", "angular frequency", "modulus of the multiplier"],
                [[number, value.real, value.imag, abs(factor)]
                 for number, (value, factor) in enumerate(zip(direct, multipliers), 1)])
