"""A run's final flow beside its gradient by the initial field."""
from nekadj import Folder, InputError
from nekadj_report import maps, style
from nekadj_report.plane import open_plane


def draw(run: Folder) -> style.Figure:
    with open_plane(run) as plane:
        if "/gradient/initial" not in plane.fields:
            raise InputError(f"{run.path} holds no gradient by the initial field")
        figure, (left, right) = maps.new_maps(plane, 2)
        maps.draw_magnitude(left, plane, plane.image("/final/velocity"),
                            f"The flow at time {plane.fields.file.attrs['time']:g}: speed")
        maps.draw_scalar(right, plane, plane.image("/gradient/initial")[..., 0],
                         "The gradient by the initial x velocity")
    return figure
