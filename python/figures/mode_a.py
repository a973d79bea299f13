"""The vortex street of cases/mode-a.par, and its Floquet mode."""
from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane

VIEW = (-2, 14, -3, 3)


def draw(modes: Folder) -> style.Figure:
    figure, (street, mode) = style.new_figure(2, 2, 2.3)
    with open_plane(modes, view=VIEW) as plane:
        maps.draw_scalar(street, plane, plane.image("/initial/velocity")[..., 1],
                         "The vortex street: y component")
        maps.draw_scalar(mode, plane, plane.image("/modes/direct1/real")[..., 2],
                         "Mode A: spanwise component")
    return figure
