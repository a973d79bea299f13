"""The flow of cases/drag.par, and where a force along it changes the cylinder's drag."""
from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane

VIEW = (0, 0.8, 0, 0.41)


def draw(run: Folder) -> style.Figure:
    figure, (flow, gradient) = style.new_figure(2, 2, 2.7)
    with open_plane(run, view=VIEW) as plane:
        maps.draw_magnitude(flow, plane, plane.image("/final/velocity"), "The flow: speed")
        maps.draw_scalar(gradient, plane, plane.image("/gradient/force")[..., 0],
                         "The drag's gradient by a force along x")
    return figure
