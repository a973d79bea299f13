"""The field that cases/recovery.par recovers, and the fall of its misfit."""
from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane


def draw(search: Folder) -> style.Figure:
    figure, (field, misfit) = style.new_figure(2, 2, 3.8)
    with open_plane(search) as plane:
        maps.draw_magnitude(field, plane, plane.image("/initial/velocity"),
                            "The recovered initial field: speed")
    table = search.table("iterations.csv")
    misfit.semilogy(table["iteration"], table["objective"], "o-", markersize=3)
    misfit.set(xlabel="iteration", title="The misfit")
    return figure
