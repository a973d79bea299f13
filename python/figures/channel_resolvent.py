"""The gains of cases/poiseuille-resolvent.par, and the force and response of the largest."""
import numpy as np

from nekadj import Folder, InputError
from nekadj_report import maps, spectrum, style
from nekadj_report.plane import open_plane


def draw(resolvent: Folder) -> style.Figure:
    if "gains" not in resolvent.summary:
        raise InputError(f"{resolvent.path} holds no gains")
    frequencies, gains = resolvent.summary["frequencies"], resolvent.summary["gains"]
    best = int(np.argmax(gains))
    figure, (curve, *panels) = style.new_figure(3, 3, 2.4)
    spectrum.draw_gains(curve, frequencies, gains)
    curve.set(title="The largest gain")
    with open_plane(resolvent) as plane:
        for axes, name in zip(panels, ("forcing", "response")):
            maps.draw_scalar(axes, plane, plane.image(f"/modes/{name}{best + 1}/real")[..., 0],
                             f"The {name} at {frequencies[best]:g}: x component")
    return figure
