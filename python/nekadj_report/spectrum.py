"""The section on eigenvalues."""
from typing import Iterator

import numpy as np

from . import style
from .content import Item, Picture, Table
from .folder import Folder


def section(folder: Folder) -> Iterator[Item]:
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
    yield Table(["mode", "growth rate", "angular frequency"],
                [[index, *value] for index, value in enumerate(direct, 1)])
