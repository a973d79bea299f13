"""The section that shows fields: the flow, the gradients and the modes."""
from typing import Iterator

import numpy as np

from nekadj import Folder

from . import maps, style
from .content import Item, Notice, Picture
from .plane import Plane, open_plane

GRADIENTS = {"initial": "the initial field", "force": "a steady force",
             "initialTemperature": "the initial temperature", "source": "a steady heat source"}
CHANGES = {**GRADIENTS, "shape": "the nodes' positions, drawn on the moved mesh"}
# /gradient/shape is a load on the nodes, which says little as a picture; its normal part does.
ON_BOUNDARIES = {
    "/gradient/boundary": "The objective's gradient by the values on the velocity boundaries",
    "/gradient/normal": "The objective's sensitivity to moving the walls out of the fluid",
    "/change/boundary": "The search's change to the values on the velocity boundaries"}
SUBJECTS = {"by_base": "The eigenvalue's gradient by the base flow, {}",
            "by_force": "The eigenvalue's gradient by a steady force, {}"}
MODES_SHOWN = 6


def flow(plane: Plane, state: str, caption: str) -> Picture:
    velocity = plane.image(f"/{state}/velocity")
    has_pressure = f"/{state}/pressure" in plane.file
    figure, panels = maps.new_maps(plane, 1 + has_pressure + plane.dimension)
    maps.draw_magnitude(panels[0], plane, velocity, "speed and streamlines")
    if has_pressure:
        maps.draw_scalar(panels[1], plane, plane.image(f"/{state}/pressure")[..., 0], "pressure")
    maps.draw_components(panels[-plane.dimension:], plane, velocity, "velocity")
    return Picture("flow", figure, f"{caption}{plane.place}.")


def whole_field(plane: Plane, dataset: str, title: str) -> style.Figure:
    image = plane.image(dataset)
    if image.shape[-1] == 1:
        figure, (axes,) = maps.new_maps(plane, 1)
        maps.draw_scalar(axes, plane, image[..., 0], title)
        return figure
    figure, panels = maps.new_maps(plane, 1 + plane.dimension)
    maps.draw_magnitude(panels[0], plane, image, "size and direction")
    maps.draw_components(panels[1:], plane, image, title)
    return figure


def gradient(plane: Plane, control: str) -> Picture:
    return Picture(f"gradient-{control}", whole_field(plane, f"/gradient/{control}", "gradient"),
                   f"The objective's L2 gradient by {GRADIENTS[control]}{plane.place}. A small "
                   "change along it raises the objective fastest.")


def change(plane: Plane, control: str) -> Picture:
    return Picture(f"change-{control}", whole_field(plane, f"/change/{control}", "change"),
                   f"The search's change to {CHANGES[control]}{plane.place}.")


def on_boundaries(plane: Plane, dataset: str, subject: str) -> Item:
    """Node by node, since it has no values between the boundaries."""
    nodes = np.concatenate([np.hstack(pair)[pair[1].any(1)] for pair in zip(
        plane.blocks("/mesh/points"), plane.blocks(dataset))])
    if not len(nodes):
        return Notice(f"{subject} is zero.")
    points, values = nodes[:, :3], nodes[:, 3:]
    _, group, name = dataset.split("/")
    count = min(values.shape[1], plane.dimension)
    if plane.dimension == 2:
        directions = plane.axes
        figure, panels = maps.new_maps(plane, count)
    else:
        directions = sorted(np.argsort(np.ptp(points, axis=0))[1:])
        figure, panels = style.new_figure(count, 3, 2.9)
    for index, axes in enumerate(panels):
        if plane.dimension == 2:
            maps.draw_outlines(axes, plane, "black")
        drawn = axes.scatter(*points[:, directions].T, c=values[:, index], s=22, linewidths=0.2,
                             edgecolors=style.GRAY, zorder=3,
                             **maps.colors(values[:, index], signed=True))
        maps.frame(axes, drawn, f"{group}, {'xyz'[index] if count > 1 else name} component",
                   directions)
    return Picture(f"{group}-{name}", figure, f"{subject}, at their nodes.")


def pointwise_check(plane: Plane) -> Picture:
    adjoint, differences = plane.image("/gradient/initial"), plane.image("/gradient/differences")
    figure, panels = maps.new_maps(plane, 3 * plane.dimension)
    for index in range(plane.dimension):
        ours, theirs, name = adjoint[..., index], differences[..., index], "xyz"[index]
        left, middle, right = panels[3 * index:3 * index + 3]
        limit = maps.color_limit(theirs)
        maps.draw_scalar(left, plane, ours, f"adjoint, {name}", limit=limit)
        maps.draw_scalar(middle, plane, theirs, f"differences, {name}", limit=limit)
        maps.draw_scalar(right, plane, ours - theirs, f"error, {name}")
    return Picture("pointwise", figure,
                   f"Each component of the gradient{plane.place}: from the adjoint, from a finite "
                   "difference of every nodal value, and the first less the second.")


def mode(plane: Plane, name: str) -> Picture:
    # Backwards, real comes before imaginary and initial before final.
    parts = sorted(plane.file["modes"][name], reverse=True)
    images = {part: plane.image(f"/modes/{name}/{part}") for part in parts}
    images = {part: image for part, image in images.items() if np.nan_to_num(image).any()}
    widths = [min(image.shape[-1], plane.dimension) for image in images.values()]
    figure, panels = maps.new_maps(plane, sum(widths))
    for (part, image), width, end in zip(images.items(), widths, np.cumsum(widths)):
        if width > 1:
            maps.draw_components(panels[end - width:end], plane, image, part)
        else:
            maps.draw_scalar(panels[end - 1], plane, image[..., 0], part)
    subject = SUBJECTS.get(name.rstrip("0123456789"), "The velocity of the mode {}").format(name)
    return Picture("mode", figure, f"{subject}{plane.place}.")


def wavemaker(plane: Plane, name: str) -> Picture:
    figure, (axes,) = maps.new_maps(plane, 1)
    maps.draw_scalar(axes, plane, plane.image(f"/modes/{name}")[..., 0], name, signed=False)
    return Picture("wavemaker", figure,
                   f"Where a local feedback moves the eigenvalue most{plane.place}.")


def leading_first(name: str) -> tuple[bool, int, bool]:
    """Orders direct1, adjoint1, direct2 and so on, and then what is derived from them."""
    return (name.startswith(("wavemaker", *SUBJECTS)),
            int("0" + "".join(filter(str.isdecimal, name))), name.startswith("adjoint"))


def section(folder: Folder, normal: int = 2) -> Iterator[Item]:
    """`normal` is the axis across which 3D fields are cut."""
    if not (folder.path / "fields.h5").exists():
        return
    with open_plane(folder, normal) as plane:
        if "/final/velocity" in plane.file:
            yield flow(plane, "final", f"The flow at time {plane.file.attrs['time']:g}")
        elif "/initial/velocity" in plane.file:
            yield flow(plane, "initial", "The base flow")
        for control in GRADIENTS:
            if f"/gradient/{control}" in plane.file:
                yield gradient(plane, control)
        for dataset, subject in ON_BOUNDARIES.items():
            if dataset in plane.file:
                yield on_boundaries(plane, dataset, subject)
        for control in CHANGES:
            if f"/change/{control}" in plane.file:
                yield change(plane, control)
        if "/gradient/differences" in plane.file:
            yield pointwise_check(plane)
        names = sorted(plane.file.get("modes", ()), key=leading_first)
        for name in names[:MODES_SHOWN]:
            yield (wavemaker if name.startswith("wavemaker") else mode)(plane, name)
        if names[MODES_SHOWN:]:
            yield Notice(f"fields.h5 also holds the modes {', '.join(names[MODES_SHOWN:])}.")
