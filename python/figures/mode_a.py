"""The vortex street of cases/mode-a.par, and its Floquet mode with its multiplier."""
from nekadj import Folder
from nekadj_report import maps, spectrum, style
from nekadj_report.field_file import Curl
from nekadj_report.plane import open_plane

VIEW = (-2, 14, -3, 3)
VORTICITY = 2  # at the ends of the color scale


def draw(modes: Folder) -> style.Figure:
    figure, (street, circle, mode, spare) = style.new_figure(4, 2, 2.3)
    spare.remove()
    circle.set_subplotspec(circle.get_gridspec()[:, 1])
    circle.get_gridspec().set_width_ratios([3, 2])
    spectrum.draw_multipliers(circle, modes.multipliers)
    with open_plane(modes, view=VIEW) as plane:
        maps.draw_scalar(street, plane, plane.image(Curl("/initial/velocity"))[..., 2],
                         "The vortex street: vorticity", limit=VORTICITY)
        maps.draw_scalar(mode, plane, plane.image("/modes/direct1/real")[..., 2],
                         "Mode A: spanwise component")
    return figure
