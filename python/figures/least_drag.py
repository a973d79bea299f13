"""The body that cases/least-drag.par ends with, and the fall of its drag."""
import numpy as np

from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane

VIEW = (-2.2, 2.2, 0, 1.8)


def draw(search: Folder) -> style.Figure:
    figure, (body, drag) = style.new_figure(2, 2, 3)
    body.get_gridspec().set_width_ratios([5, 2])
    with open_plane(search, view=VIEW) as plane:
        maps.draw_magnitude(body, plane, plane.image("/final/velocity"),
                            "The speed around the best body, and the first circle")
    angles = np.linspace(0, np.pi)
    body.plot(np.cos(angles), np.sin(angles), "--", color=style.ORANGE)
    table = search.table("iterations.csv")
    drag.plot(table["iteration"], table["objective"], "o-")
    drag.set(xlabel="iteration", title="The drag over the viscosity")
    style.whole_ticks(drag.xaxis)
    return figure
