"""The stir that cases/stirring.par finds, and the dye before and after it."""
from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane


def draw(search: Folder) -> style.Figure:
    figure, (before, stir, after) = style.new_figure(3, 3, 3.1)
    with open_plane(search) as plane:
        maps.draw_magnitude(stir, plane, plane.image("/initial/velocity"), "The best stir: speed")
        for axes, state in ((before, "initial"), (after, "final")):
            maps.draw_scalar(axes, plane, plane.image(f"/{state}/scalar01")[..., 0],
                             f"The {state} dye", limit=1)
    return figure
