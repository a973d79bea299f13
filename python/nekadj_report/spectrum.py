"""The section on eigenvalues, or on the resolvent's gains."""
from typing import Iterator

import numpy as np

from nekadj import Folder

from . import style
from .content import Item, Picture, Table


def gains(frequencies: list[float], values: list[float]) -> Iterator[Item]:
    figure, (axes,) = style.new_figure(height=3.8)
    axes.plot(*zip(*sorted(zip(frequencies, values))), "o-")
    axes.set(xlabel="angular frequency, 1/time", ylabel="gain")
    yield Picture("gains", figure, "The largest ratio of a response's norm to its force's.")
    yield Table(["mode", "angular frequency", "gain"],
                [[index, *row] for index, row in enumerate(zip(frequencies, values), 1)])


def section(folder: Folder) -> Iterator[Item]:
    if "gains" in folder.summary:
        yield from gains(folder.summary["frequencies"], folder.summary["gains"])
    direct, adjoint = (folder.summary.get(key, [])
                       for key in ("eigenvalues", "adjoint_eigenvalues"))
    if not direct:
        return
    figure, (axes,) = style.new_figure(height=3.8)
    axes.axhline(0, color=style.GRAY, linewidth=1)
    for label, values, marker in (("direct", direct, "o"), ("adjoint", adjoint, "+")):
        if values:
            growth, frequency = np.array(values, float).T
            axes.plot(frequency, growth, marker, markersize=9, fillstyle="none", label=label)
    axes.set(xlabel="angular frequency (imaginary part), 1/time",
             ylabel="growth rate (real part), 1/time")
    axes.legend()
    yield Picture("spectrum", figure, "The leading eigenvalues. A mode above the line grows.")
    horizon = folder.summary["horizon"]
    yield Table(["mode", "growth rate", "angular frequency", "modulus of the multiplier"],
                [[index, *value, float(np.exp(value[0] * horizon))]
                 for index, value in enumerate(direct, 1)])
