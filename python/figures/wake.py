"""The steady wake of cases/wake.par, its mode, its wavemaker and its control map."""
import numpy as np

from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane

VIEW = (-2, 10, -3, 3)


def draw(modes: Folder) -> style.Figure:
    figure, (base, mode, wavemaker, control) = style.new_figure(4, 2, 2.5)
    with open_plane(modes, view=VIEW) as plane:
        velocity = plane.image("/initial/velocity")
        maps.draw_magnitude(base, plane, velocity, "The steady flow: speed")
        maps.draw_scalar(mode, plane, plane.image("/modes/direct1/real")[..., 1],
                         "The growing mode: y component")
        maps.draw_scalar(wavemaker, plane, plane.image("/modes/wavemaker1")[..., 0],
                         "The wavemaker", "size")
        drag = -np.sum(plane.image("/modes/by_force1/real") * velocity, axis=-1)
        maps.draw_scalar(control, plane, drag, "The change of the growth rate under a local drag")
    return figure
