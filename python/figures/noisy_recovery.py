"""The hidden field of cases/noisy-recovery.par beside what two searches recovered."""
import numpy as np

from nekadj import Folder
from nekadj_report import maps, style
from nekadj_report.plane import open_plane

FIELD = "/initial/velocity"


def draw(truth: Folder, regularized: Folder, plain: Folder) -> style.Figure:
    searches = {"Regularized": regularized, "Unregularized": plain}
    figure, panels = style.new_figure(3, 3, 3.1)
    with open_plane(truth) as plane:
        mass, hidden = plane.fields.file["/mesh/mass"][:], plane.fields.file[FIELD][:]
        maps.draw_magnitude(panels[0], plane, plane.image(FIELD), "The hidden field: speed")
    for axes, (label, folder) in zip(panels[1:], searches.items()):
        with open_plane(folder) as plane:
            error = np.sqrt((mass @ (plane.fields.file[FIELD][:] - hidden)**2).sum()
                            / (mass @ hidden**2).sum())
            maps.draw_magnitude(axes, plane, plane.image(FIELD), f"{label}: {error:.1%} off")
    return figure
