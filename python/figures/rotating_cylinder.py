"""The best rotation of cases/rotating-cylinder.par, and what it does to the drag and wake."""
import numpy as np

from nekadj import Folder, InputError
from nekadj_report import maps, style
from nekadj_report.histories import START_UP_STATES
from nekadj_report.plane import open_plane

COEFFICIENT = 20  # of a unit force
VORTICITY = 40  # at the ends of the color scale


def draw(still: Folder, turning: Folder) -> style.Figure:
    spin = turning.summary.get("optimize", {}).get("signals", {}).get("spin")
    if not spin:
        raise InputError(f"{turning.path} holds no search for the signal 'spin'")
    figure, (speed, drag, *wakes) = style.new_figure(4, 2, 2.2)
    speed.get_gridspec().set_height_ratios([5, 2])
    speed.plot(np.linspace(0, turning.summary["time"], len(spin)), spin, "o-", markersize=3)
    speed.set(xlabel="time", title="The speed of the cylinder's surface")
    drag.set(xlabel="time", title="The drag coefficient")
    for wake, folder, label, color in zip(wakes, (still, turning), ("still", "turning"),
                                          (style.GRAY, style.BLUE)):
        history = folder.table("history.csv")
        drag.plot(history["time"][START_UP_STATES:],
                  COEFFICIENT * history["force_cylinder_x"][START_UP_STATES:],
                  color=color, label=label)
        with open_plane(folder) as plane:
            maps.draw_scalar(wake, plane, plane.image("/final/vorticity")[..., 2],
                             f"The final vorticity, {label}", limit=VORTICITY)
    drag.legend()
    return figure
