"""The flow past the airfoil of cases/airfoil.par, before and after the search."""
from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane

VIEW = (-0.25, 1.5, -0.35, 0.55)


def draw(start: Folder, search: Folder) -> style.Figure:
    figure, panels = style.new_figure(2, 2, 2.8)
    for axes, folder, label in zip(panels, (start, search), ("NACA 0012", "The best shape")):
        with open_plane(folder, view=VIEW) as plane:
            maps.draw_magnitude(axes, plane, plane.image("/final/velocity"),
                                f"{label}: lift over drag is {folder.summary['objective']:.2f}")
    return figure
