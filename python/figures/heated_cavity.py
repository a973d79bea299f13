"""The steady temperature and flow of cases/heated-cavity.par."""
from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane


def draw(run: Folder) -> style.Figure:
    with open_plane(run) as plane:
        figure, (left, right) = maps.new_maps(plane, 2)
        maps.draw_scalar(left, plane, plane.image("/final/temperature")[..., 0], "The temperature",
                         "range")
        maps.draw_magnitude(right, plane, plane.image("/final/velocity"), "The flow: speed")
    return figure
