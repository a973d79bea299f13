"""The disturbance that cases/disturbance.par finds, and the flow that it leads to."""
from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane


def draw(search: Folder) -> style.Figure:
    with open_plane(search) as plane:
        figure, (left, right) = maps.new_maps(plane, 2)
        maps.draw_magnitude(left, plane, plane.image("/change/initial"), "The disturbance: speed")
        maps.draw_magnitude(right, plane, plane.image("/final/velocity"),
                            f"The flow at time {search.summary['time']:g}: speed")
    return figure
